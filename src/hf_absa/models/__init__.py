"""The models. These files import only each other, numpy, torch, transformers and safetensors."""
