"""Put the course inside the wheel. An editable install uses the checkout, so it gets no copy."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for name in self.config["bundle"]:
                build_data["force_include"][name] = f"nncourse/bundled/{name}"
            # By which `nncourse update` tells what commit a clone or a download began from.
            history = runpy.run_path(f"{self.root}/src/nncourse/updating/history.py")
            self.scratch = tempfile.TemporaryDirectory()
            file = Path(self.scratch.name, history["FILE"])
            file.write_text(history["of"](Path(self.root)), encoding="utf-8")
            build_data["force_include"][str(file)] = f"nncourse/bundled/{file.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self.scratch.cleanup()
