"""The CPU that kernels are compiled for."""

from dataclasses import dataclass
from functools import cache

from llvmlite import binding


@dataclass(frozen=True)
class Cpu:
    triple: str
    name: str
    features: str  # as LLVM lists them: "+avx2,-avx512f"

    @property
    def lanes(self) -> int:
        """The floats in a vector register."""
        return 16 if self._has("avx512f") else 8 if self._has("avx") else 4

    @property
    def registers(self) -> int:
        return 16 if self.triple.startswith("x86") and not self._has("avx512f") else 32

    def machine(self) -> binding.TargetMachine:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        target = binding.Target.from_triple(self.triple)
        return target.create_target_machine(self.name, self.features, jit=True)

    def _has(self, feature: str) -> bool:
        return f"+{feature}" in self.features.split(",")


@cache
def host_cpu() -> Cpu:
    features = binding.get_host_cpu_features().flatten()
    return Cpu(binding.get_process_triple(), binding.get_host_cpu_name(), features)
