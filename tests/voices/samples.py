"""The test voice in each form that people have voices in."""

import io
import json
from pathlib import Path

import safetensors.numpy

DATA = Path(__file__).parents[1] / "data" / "test-voice"
WEIGHTS = (DATA / "test-voice.safetensors").read_bytes()
STYLE_VECTORS = (DATA / "style_vectors.npy").read_bytes()
BERT = {
    "onnx/bert/q8/bert_q8.onnx": b"onnx bert",
    "pytorch/bert/fp32/config.json": b"{}",
    "pytorch/bert/fp32/model.safetensors": b"torch bert",
    "pytorch/bert/fp32/pytorch_model.bin": b"pickle",
    "bert/tokenizer/vocab.txt": b"[PAD]\n",
    "bert/tokenizer/config.json": b"{}",
}


def config(data=None, model=None, **top):
    document = json.loads((DATA / "hyperparameters.json").read_bytes()) | top
    document["data"] |= data or {}
    document["model"] |= model or {}
    return json.dumps(document, ensure_ascii=False).encode()


def weights(changes):
    """The checkpoint with some tensors replaced; None deletes one."""
    tensors = safetensors.numpy.load(WEIGHTS) | changes
    return safetensors.numpy.save({name: t for name, t in tensors.items() if t is not None})


def voice_files(folder="", changes=None):
    """Paths and contents of a Style-Bert-VITS2 folder; None in `changes` deletes a file."""
    files = {"config.json": config(), "style_vectors.npy": STYLE_VECTORS, "v.safetensors": WEIGHTS}
    files |= changes or {}
    return {str(Path(folder, name)): data for name, data in files.items() if data is not None}


def hayakoe_files(*names):
    files = BERT | {"pretrained/G_0.safetensors": b"training", "README.md": b"#"}
    for name in names:
        files |= voice_files(f"pytorch/speakers/{name}")
        exported = {"v.safetensors": None, "synthesizer.onnx": b"graph"}
        files |= voice_files(f"onnx/speakers/{name}", exported)
    return files


def aivm(hyperparameters=None, **manifest):
    """An .aivm file, written by AivisSpeech's own library."""
    import aivmlib

    metadata = aivmlib.generate_aivm_metadata(
        aivmlib.ModelArchitecture.StyleBertVITS2JPExtra,
        io.BytesIO(hyperparameters or config()),
        io.BytesIO(STYLE_VECTORS),
    )
    metadata.manifest = metadata.manifest.model_copy(update=manifest)
    return aivmlib.write_aivm_metadata(io.BytesIO(WEIGHTS), metadata)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
