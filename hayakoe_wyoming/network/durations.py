"""The two duration predictors: a steady one and a stochastic one."""

from hayakoe_wyoming.network.layers import Layers
from hayakoe_wyoming.network.ops import T
from hayakoe_wyoming.network.spline import SPLINE_PARAMETERS, invert_spline

_KERNEL = 3
_STEADY_WIDTH = 256
_SEPARABLE_DEPTH = 3
_SPLINE_FLOWS = (7, 5, 3)  # in reverse; flow 1 changes only the channel that is thrown away


def log_durations(network: Layers[T], x: T, speaker: T, noise: T, sdp_ratio: T) -> T:
    steady = _steady(network["dp"], x, speaker)
    return steady + (_stochastic(network["sdp"], x, speaker, noise) - steady) * sdp_ratio


def _steady(layers: Layers[T], x: T, speaker: T) -> T:
    width = layers.sizes.hidden_channels
    x = x + layers["cond"].pointwise_condition(speaker, width)
    for number, inputs in ((1, width), (2, _STEADY_WIDTH)):
        x = layers[f"conv_{number}"].conv(x, inputs, _STEADY_WIDTH, _KERNEL)
        x = layers[f"norm_{number}"].norm(layers.ops.apply("relu", x), _STEADY_WIDTH)
    return layers["proj"].pointwise(x, _STEADY_WIDTH, 1)


def _stochastic(layers: Layers[T], x: T, speaker: T, noise: T) -> T:
    ops, width = layers.ops, layers.sizes.hidden_channels
    x = layers["pre"].pointwise(x, width, width)
    x = x + layers["cond"].pointwise_condition(speaker, width)
    context = layers["proj"].pointwise(_separable_convs(layers["convs"], x), width, width)
    kept, changed = ops.columns(noise, 0, 1), ops.columns(noise, 1, 2)
    for index in _SPLINE_FLOWS:
        kept, changed = changed, kept
        flow = layers["flows"][index]
        hidden = _separable_convs(flow["convs"], flow["pre"].pointwise(kept, 1, width) + context)
        parameters = flow["proj"].pointwise(hidden, width, SPLINE_PARAMETERS)
        changed = invert_spline(ops, changed, parameters, width**-0.5)
    shift, log_scale = (
        ops.constant(layers["flows"][0].tensor(name, 2, 1)[0]) for name in ("m", "logs")
    )
    return (changed - shift) / ops.apply("exp", log_scale)


def _separable_convs(layers: Layers[T], x: T) -> T:
    ops, width = layers.ops, layers.sizes.hidden_channels
    for index in range(_SEPARABLE_DEPTH):
        weight, bias = layers["convs_sep"][index].conv_weights(1, width, _KERNEL)
        y = ops.depthwise_conv(x, weight, bias, _KERNEL**index)
        y = ops.apply("gelu", layers["norms_1"][index].norm(y, width))
        y = layers["convs_1x1"][index].pointwise(y, width, width)
        x = x + ops.apply("gelu", layers["norms_2"][index].norm(y, width))
    return x
