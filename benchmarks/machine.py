"""What a set of figures was measured on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path


def hardware() -> str:
    """The processor, its widest vectors, the cores and the system."""
    from llvmlite import binding

    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    features = binding.get_host_cpu_features()
    widest = {"avx512bw": "AVX-512", "avx2": "AVX2", "neon": "NEON"}
    details = [
        binding.get_host_cpu_name(),
        *[name for flag, name in widest.items() if features.get(flag)][:1],
    ]
    processor = model[1] if model else platform.processor()
    system = f"{platform.system()} {platform.machine()}"
    return f"{processor} ({', '.join(details)}), {os.cpu_count()} cores, {system}"


def software(*packages: str) -> str:
    """The versions of Python and of these distributions."""
    return ", ".join(
        [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in packages)]
    )
