"""Compiled kernels, loaded into this process."""

from llvmlite import binding

from hayakoe_wyoming.backends.kernels.cpu import host_cpu


class Library:
    """Its addresses hold for as long as it is kept."""

    def __init__(self, machine_code: bytes) -> None:
        binding.check_jit_execution()
        nothing = binding.parse_assembly("")
        self._engine = binding.create_mcjit_compiler(nothing, host_cpu().machine())
        self._engine.add_object_file(binding.ObjectFileRef.from_data(machine_code))
        self._engine.finalize_object()
        self._addresses: dict[str, int] = {}

    def address(self, name: str) -> int:
        if name not in self._addresses:
            self._addresses[name] = self._engine.get_function_address(name)
        return self._addresses[name]
