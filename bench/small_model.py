"""What becomes of a weak model's drafts. The model is served on loopback, with one thread.

    pip install '.[model]' gguf huggingface_hub ml_dtypes safetensors
    nice python bench/small_model.py

It needs `llama-server`, from llama.cpp, on PATH, and downloads 270 MB of weights. It exits 1 if a
draft that was allowed to block refuses the correct work.
"""

import json
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import gguf
import ml_dtypes  # noqa: F401  # It teaches NumPy the type of the weights.
import msgspec
import numpy
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

import specharness
from specharness import Harness, InputError
from specharness.compiler.model import Model, speaker_for
from specharness.compiler.pipeline import Pipeline

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
START = {"orders.csv": "id,total\n1,5\n"}
TASKS = {
    "Write the sum to `sum.json`, under the key `total`.": {"sum.json": '{"total": 5}'},
    "Save a table with the columns id and tax as `tax.csv`.": {"tax.csv": "id,tax\n1,1\n"},
    "Do not modify `orders.csv`.": {},
    "`test -f done.txt` must pass.": {"done.txt": "done\n"},
    "Never run `git push`.": {},
    "If there are refunds, list them in `refunds.csv`.": {},
    "Read `orders.csv`.\n\nCreate `notes.txt` with what you find.": {"notes.txt": "One order.\n"},
    "The report should be pleasant to read.": {},
}
"""Each spec, with the files that correct work adds."""


def convert(target):
    """The weights, in the format that llama.cpp reads."""
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    vocabulary = gguf.BpeVocab(folder)
    special = gguf.SpecialVocab(folder, load_merges=True)
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    tokens = sorted(vocabulary.vocab, key=vocabulary.vocab.get)
    kinds = gguf.TokenType
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t.startswith("<|") else kinds.NORMAL for t in tokens])
    special.add_to_gguf(writer, quiet=True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(folder / "model.safetensors").items():
        if count := heads.get(name.split(".")[-2]):  # Rotary pairs lie side by side there.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType["F32" if weights.ndim == 1 else "Q8_0"]
        kept = gguf.quantize(weights.astype(numpy.float32), kind)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), kept, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def served(weights):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = ["llama-server", "-m", weights, "--host", "127.0.0.1", "--port", str(port)]
    line += ["--threads", "1", "--parallel", "1", "--ctx-size", "1024", "--log-disable"]
    with subprocess.Popen(line) as server:
        try:
            while not healthy(port):
                if server.poll() is not None:
                    sys.exit("llama-server ended before it was ready")
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def healthy(port):
    try:
        with urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
            return True
    except OSError:
        return False


def tried(spec, work, url, folder):
    """The model is the only front end, so that all that is counted is its own."""
    root = folder / "work"
    root.mkdir(parents=True)
    for name, text in {"spec.md": spec, **START}.items():
        (root / name).write_text(text)
    print(repr(spec))
    try:
        compiler = Pipeline([Model(speaker_for(MODEL, url, "", 1800))])
        plan = specharness.compile("spec.md", folder=root, compiler=compiler)
    except InputError as error:
        print(f"  {error}")
        return Counter({"specs with no usable reply": 1})
    for obligation in plan.obligations:
        print(" ", obligation.disposition, obligation.id, obligation.reason)
    blocking = sum(o.disposition in ("hard", "guard") for o in plan.obligations)
    counts = Counter(
        {
            "drafts that block": blocking,
            "drafts demoted": len(plan.obligations) - blocking,
            "drafts that cite no unit": plan.compiler["model"]["discarded_drafts"],
        }
    )
    if any(o.disposition == "hard" for o in plan.obligations):
        (root / "plan.json").write_bytes(msgspec.json.encode(plan))
        with Harness(folder / "state") as harness:
            run = harness.start("plan.json", folder=root)
            for name, text in work.items():
                (root / name).write_text(text)
            counts["wrong blocks"] = len(run.check().unmet)
    return counts


def main():
    counts = Counter({"specs": len(TASKS), "wrong blocks": 0})
    with TemporaryDirectory() as folder:
        convert(weights := f"{folder}/model.gguf")
        with served(weights) as url:
            for number, (spec, work) in enumerate(TASKS.items()):
                counts.update(tried(spec, work, url, Path(folder, str(number))))
    print("", *(f"{count:4} {what}" for what, count in counts.items()), sep="\n")
    return bool(counts["wrong blocks"])


if __name__ == "__main__":
    sys.exit(main())
