"""Files that are folded together get what each gets alone."""

from dataclasses import replace

from tests.support.corpus import LOOP, NO_COPY, write_files
from tests.support.reading import ONE_COPY, invoke
from whycopy import folds
from whycopy.analysis.joint_folding import fold_jointly
from whycopy.base.options import Options
from whycopy.folds.drafts import Job
from whycopy.folds.guard import fold_guarded
from whycopy.frontend.source import Source

TEXTS = [LOOP, NO_COPY, "// -----\n" + ONE_COPY, "\n", f"{NO_COPY}// -----\n{LOOP}  // -----\n", ONE_COPY]


def test_texts_places_and_costs():
    sources, how = [Source("a.mlir", text) for text in TEXTS], (folds.select(), Options(engine="clingo"), ())
    together = fold_jointly(sources, *how)
    assert together == [replace(fold_guarded(Job(source, *how)), refused=[]) for source in sources]
    assert [result.changed for result in together] == [True, False, True, False, True, True]


def test_the_command_on_files_of_every_kind(here):
    odd = ["}\n", ONE_COPY.replace("\n", "\r\n"), "\ufeff" + ONE_COPY, ONE_COPY.rstrip()]
    files = {f"{number}.mlir": text for number, text in enumerate([LOOP, ONE_COPY, *odd])}
    write_files(here, files)
    alone = [invoke("fold", "--diff", "--no-cache", name) for name in files]
    together = invoke("fold", "--diff", "--jobs", 1, ".")
    assert (together.exit_code, together.stdout_bytes) == (2, b"".join(each.stdout_bytes for each in alone))
    assert alone[2].stderr in together.stderr
