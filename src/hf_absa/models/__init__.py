"""The models. These files import only each other, torch, transformers and safetensors."""
