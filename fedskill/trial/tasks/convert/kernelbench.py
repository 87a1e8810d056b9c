"""KernelBench's problems, made small enough for a CPU."""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fedskill.common.base import slug
from fedskill.trial.tasks.convert import sizes
from fedskill.trial.tasks.convert.draft import Draft, Source, read_text

EXPECTED = "KernelBench/level*/*.py"
NOTE = "The reward is 0 for a wrong result, and else the speed-up on one CPU thread, but at least 1."
MAX_ELEMENTS = 2**20
_IMAGE = """FROM python:3.11-slim
RUN apt-get update && apt-get install -y --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir torch==2.13.0 numpy ninja einops
"""
_INSTRUCTION = """Make a PyTorch model faster on one CPU thread.

`/app/model.py` defines `Model`, the arguments that build it and the inputs that it gets. Write
`/app/model_new.py` with a class `ModelNew` that takes the same arguments and computes the same result in
less time. You may rewrite the computation, or write C++ and load it with `torch.utils.cpp_extension`. There
is no GPU.

Both are built from the same random seed, so create the same parameters in the same order. On fresh random
inputs, the outputs must have the same shape and type, and agree within an absolute and a relative tolerance
of 1e-4.

A wrong result scores 0. A right one scores its speed-up over `Model`, and at least 1.
"""


def find(source: Path, max_elements: int = MAX_ELEMENTS) -> Iterator[Source]:
    root = source.resolve()
    levels = (
        [root] if root.name.startswith("level") else [*root.glob("level*"), *root.glob("KernelBench/level*")]
    )
    for file in sorted(file for level in levels for file in level.glob("[!._]*.py")):
        yield Source(
            slug(f"kernelbench_{file.parent.name}"), slug(file.stem), partial(_draft, file, max_elements)
        )


def _draft(file: Path, max_elements: int) -> Draft:
    original = read_text(file)
    try:
        defined = {getattr(node, "name", "") for node in ast.parse(original).body}
    except SyntaxError as error:
        raise ValueError(f"it is not valid Python: {error}") from None
    if lacking := {"Model", "get_inputs", "get_init_inputs"} - defined:
        raise ValueError(f"it does not define {', '.join(sorted(lacking))}")
    if "from_pretrained" in original:
        raise ValueError("it downloads a pretrained model")
    code, changes = sizes.reduced(original, max_elements)
    stated = f"\nFor the CPU, these sizes were reduced: {'; '.join(changes)}." if changes else ""
    return Draft(
        instruction=_INSTRUCTION + stated,
        category=file.parent.name,
        agent_timeout=1800,
        grader="kernelbench.py",
        inputs={"model.py": code.encode()},
        files={
            "tests/model.py": code,
            "solution/solve.sh": "#!/bin/bash\necho 'from model import Model as ModelNew' >model_new.py\n",
        },
        image=_IMAGE,
    )
