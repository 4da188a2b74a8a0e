"""Compiled kernels, loaded into this process."""

from llvmlite import binding

from hayakoe_wyoming.backends.kernels.cpu import host_cpu
from hayakoe_wyoming.errors import DeviceError


def require_executable_memory() -> None:
    try:
        binding.check_jit_execution()
    except OSError as error:
        raise DeviceError(
            "This host forbids the code that is compiled for its CPU. Turn off systemd's "
            "MemoryDenyWriteExecute or SELinux's deny_execmem for this service."
        ) from error


class Library:
    """Its addresses hold for as long as it is kept."""

    def __init__(self, machine_code: bytes) -> None:
        nothing = binding.parse_assembly("")
        self._engine = binding.create_mcjit_compiler(nothing, host_cpu().machine())
        self._engine.add_object_file(binding.ObjectFileRef.from_data(machine_code))
        self._engine.finalize_object()
        self._addresses: dict[str, int] = {}

    def address(self, name: str) -> int:
        if name not in self._addresses:
            self._addresses[name] = self._engine.get_function_address(name)
        return self._addresses[name]
