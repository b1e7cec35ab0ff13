"""The first file to run in a module's zip file. gplay appends the call of launch."""

import os
import runpy


def launch(name: str) -> None:
    # A module that restarts under another interpreter finds itself by these.
    location = {"_module_fqn": name, "_modlib_path": os.path.dirname(__file__)}
    runpy.run_module(name, init_globals=location, run_name="__main__", alter_sys=True)


