import gzip
import shutil

from programs import PACKAGES, ROOT, TESTS, pack, run


def test_the_installed_package_has_true_types_and_gives_errors_for_mistakes(tmp_path):
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--no-audit", "--no-fund", *PACKAGES.glob("townclock-wasm-*.tgz"), cwd=tmp_path)
    shutil.copy(TESTS / "wasm/checks.js", tmp_path)
    tools = ROOT / "bindings/node_modules"
    strict = [
        "--checkJs",
        "--strict",
        "--noEmit",
        "--module",
        "nodenext",
        "--typeRoots",
        tools / "@types",
        "--types",
        "node",
    ]
    run(tools / ".bin/tsc", *strict, "checks.js", cwd=tmp_path)
    run("node", "checks.js", pack(), cwd=tmp_path)


def test_the_module_does_not_grow_unseen():
    assert len(gzip.compress((PACKAGES / "wasm/townclock.wasm").read_bytes())) < 2_450_000
