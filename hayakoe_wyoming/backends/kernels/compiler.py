"""Turns kernels into machine code."""

from collections.abc import Iterable

from llvmlite import binding, ir

from hayakoe_wyoming.backends.kernels.call import Item, Kernel
from hayakoe_wyoming.backends.kernels.cpu import Cpu
from hayakoe_wyoming.backends.kernels.team import write_member


def compile_kernels(kernels: Iterable[Kernel], cpu: Cpu) -> bytes:
    """An object file that needs no other."""
    machine, module = cpu.machine(), ir.Module()
    module.triple, module.data_layout = cpu.triple, str(machine.target_data)
    write_member(module)
    for kernel in {kernel.layout.name: kernel for kernel in kernels}.values():
        kernel.write(item := Item(module, kernel.layout))
        item.code.finish()
    parsed = binding.parse_assembly(str(module))
    parsed.verify()
    # The kernels are unrolled and vectorised as written, so they need only tidying.
    passes = binding.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.add_loop_rotate_pass()
    passes.add_simplify_cfg_pass()
    passes.run(parsed, binding.create_pass_builder(machine, binding.PipelineTuningOptions()))
    return bytes(machine.emit_object(parsed))
