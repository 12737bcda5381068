"""Which floating-point format a device runs fastest."""

import torch


def fastest_precision(device_type: str) -> str:
    """Return a 16-bit format only where the hardware has it: emulated, it is several times slower."""
    if device_type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    features = torch.cpu.get_capabilities()
    return "bf16" if device_type == "cpu" and (features.get("avx512_bf16") or features.get("amx_bf16")) else "fp32"
