# PyInstaller runs this inside the build root, in the folder that freeze.py has laid out.
import json
from pathlib import Path

stage = Path(SPECPATH)
plan = json.loads((stage / "plan.json").read_text())

analysis = Analysis(
    ["entry.py"],
    pathex=["source"],
    datas=plan["data"],
    hiddenimports=plan["modules"],
    excludes=plan["left_out"],
)
EXE(PYZ(analysis.pure), analysis.scripts, analysis.binaries, analysis.datas, name="telnet-trans")

contents = analysis.scripts + analysis.pure + analysis.binaries + analysis.datas
# Links and namespace packages are no files of their own.
files = [source for _, source, kind in contents if kind != "SYMLINK" and source != "-"]
(stage / "contents.json").write_text(json.dumps(files))
