import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import onnx
import pytest
import torch

from editnts import EditNTSError, Simplifier
from editnts.model.bundle import DEFAULT_BUNDLE, read_bundle
from editnts.model.editor import Editor
from editnts.model.engine import Engine
from editnts.model.layout import Layout
from editnts.model.options import Options
from editnts.model.runtime import ENCODER_GRAPHS, STEP_GRAPH, OnnxRuntime, _installed

ROOT = Path(__file__).parent.parent
# Standard float operators. Add one only if ONNX Runtime's docs/OperatorKernels.md lists a CUDA kernel for it.
CUDA_OPS = set(
    """Add Cast Concat Constant Flatten Gather GatherElements Gelu Identity LayerNormalization LogSoftmax LSTM MatMul
    Mul Reshape Softmax Split Sub Tanh TopK Transpose Unsqueeze""".split()
)


def ops(name):
    return {node.op_type for node in onnx.load(DEFAULT_BUNDLE / name, load_external_data=False).graph.node}


def test_the_cuda_graphs_hold_no_cpu_only_op():
    assert ops(ENCODER_GRAPHS["cuda"]) | ops(STEP_GRAPH) <= CUDA_OPS
    assert "MatMulIntegerToFloat" in ops(ENCODER_GRAPHS["cpu"]) - CUDA_OPS


@pytest.mark.skipif(torch.cuda.is_available() or bool(shutil.which("nvidia-smi")), reason="there is a GPU")
def test_cuda_without_a_gpu_is_an_error_and_auto_is_quiet(capfd):
    with pytest.raises(EditNTSError, match="cuda needs an NVIDIA GPU"):
        Simplifier(device="cuda")
    assert Simplifier().simplify("Utilize it.").text == "Use it."
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(
    not (shutil.which("nvidia-smi") and _installed("nvidia-cudnn-cu13")), reason="needs a GPU and the gpu extra"
)
@pytest.mark.parametrize("beam_size", [1, 4])
def test_cuda_agrees_with_the_cpu(simplifier, beam_size):
    check_agreement(Engine(device="cuda"), simplifier, beam_size)


def test_the_cuda_graph_and_its_padded_batches_agree_with_the_cpus_when_run_on_one(simplifier):
    """A CPU folds the casts away, so this does not test fp16 rounding."""
    parts = read_bundle(DEFAULT_BUNDLE)
    runtime = OnnxRuntime(DEFAULT_BUNDLE, parts.manifest.network.hidden_size, "cpu", 1, ENCODER_GRAPHS["cuda"])
    check_agreement(Editor(parts, Layout(runtime, bucket=32)), simplifier, 4)


def check_agreement(editor, simplifier, beam_size):
    texts = ["We utilize approximately ten forms prior to the meeting.", "Discontinue the medication.", "Hello."]
    found = editor.simplify(texts, Options(beam_size=beam_size))
    for ours, expected in zip(found, simplifier.simplify_many(texts, beam_size=beam_size), strict=True):
        assert ours.text == expected.text
        confidences = [[edit.confidence or 0 for edit in result.edits] for result in (ours, expected)]
        assert confidences[0] == pytest.approx(confidences[1], abs=0.05)


@pytest.mark.parametrize("name", sorted(path.name for path in DEFAULT_BUNDLE.iterdir()))
def test_a_missing_or_truncated_file_is_named(tmp_path, name):
    bundle = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")
    (bundle / name).write_bytes((bundle / name).read_bytes()[:100])
    with pytest.raises(EditNTSError, match=f"{name}: truncated"):
        Simplifier(bundle)
    (bundle / name).unlink()
    with pytest.raises(EditNTSError, match=f"{name}: "):
        Simplifier(bundle)


def test_a_newer_format_stops_the_server_with_a_message(tmp_path):
    (tmp_path / "bundle.json").write_text(json.dumps({"format": 2}))
    command = [Path(sys.executable).with_name("editnts"), "serve", "--model", tmp_path, "--port", "0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert "bundle.json: format 2 is newer" in done.stderr


def test_serving_imports_neither_torch_nor_training():
    script = (
        "import sys, editnts, editnts.service.server; editnts.Simplifier().simplify('Utilize it.');"
        "print([name for name in sys.modules if name in ('torch', 'onnx', 'transformers', 'editnts.training')])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
    for path in (ROOT / "model").rglob("*.py"):
        assert not any(f"editnts.{other}" in path.read_text() for other in ("training", "service")), path


def test_the_wheel_holds_every_file_and_a_bundle_of_at_most_40_mb(tmp_path):
    source, ignore = tmp_path / "source", shutil.ignore_patterns("__pycache__", "*.egg-info")
    for folder in "src", "model", "training", "service":
        shutil.copytree(ROOT / folder, source / folder, ignore=ignore)
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source)
    files = (path.relative_to(source) for path in source.glob("*/**/*") if path.is_file())
    wanted = {f"editnts/{path.as_posix().removeprefix('src/editnts/')}" for path in files}
    subprocess.run([sys.executable, "-m", "build", "-nw", "-o", tmp_path, source], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
        assert 1e6 < sum(info.file_size for info in wheel.infolist() if "/model/default/" in info.filename) <= 40e6
