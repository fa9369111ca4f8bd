import shutil
import subprocess

import pytest

from eigenmetric.report.blocks import Table
from eigenmetric.report.export import to_latex
from eigenmetric.report.latex import escaped

NAMES = ["β-band", "Ωmega µV ≤ 5%", "Zürich Łódź ç", "脳波 мозг 🙂", r"\input{x} $_^~#&", "[1]*", "a\tb\x07"]


def test_letters_keep_their_meaning_and_the_rest_its_code_point():
    assert escaped("β-band é 脳") == r"$\beta$-band \'{e} {[}U+8133{]}"
    assert escaped("e\u0301") == escaped("é")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with adjustbox and booktabs")
def test_tables_compile_whatever_the_users_names(tmp_path, whole_report):
    every = "".join(map(chr, [*range(32, 0x250), *range(0x370, 0x400), *range(0x2000, 0x2030)]))
    names = [*NAMES, *(every[start : start + 30] for start in range(0, len(every), 30))]
    table = Table("own", "scores", " ".join(NAMES), NAMES[:2], [[name, name] for name in names], NAMES[0])
    tables = [to_latex(table), *(path.read_text("utf-8") for path in whole_report.rglob("*.tex"))]
    body = "\\clearpage\n".join(tables)
    head = r"\documentclass{article}\usepackage{adjustbox,booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{head}\n{body}\\end{{document}}\n", "utf-8")
    words = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
