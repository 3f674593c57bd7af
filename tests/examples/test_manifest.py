"""The Kubernetes manifest's limits agree with its memory."""

import urllib.request

import yaml

from games import ROOT, Server

MIB = 1 << 20
# From docs/limits.md and docs/performance.md.
CALLS_UNDER_WAY = 256 * MIB
A_STREAM = A_CONNECTION = 100 << 10
AN_NPC = 500


def test_a_replica_is_full_before_its_pod_is_killed(tmp_path, monkeypatch):
    pod = next(yaml.safe_load_all((ROOT / "deploy/kubernetes.yaml").read_text()))["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    limits = {it["name"]: int(it["value"]) for it in container["env"] if "value" in it}
    for name, value in limits.items():
        monkeypatch.setenv(name, str(value))
    server = Server(tmp_path)
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        metrics = direct.open(f"http://127.0.0.1:{server.port}/metrics").read().decode()
    finally:
        server.kill()
    ceiling = int(metrics.split("\ntownclock_memory_limit_bytes ")[1].split()[0])

    streams = limits["TOWNCLOCK_MAX_STREAMS"] * A_STREAM + limits["TOWNCLOCK_MAX_CONNECTIONS"] * A_CONNECTION
    margin = saves_under_way = ceiling // 8
    never_refused = margin + CALLS_UNDER_WAY + saves_under_way + streams
    assert ceiling + never_refused <= int(container["resources"]["limits"]["memory"].removesuffix("Gi")) << 30
    assert limits["TOWNCLOCK_MAX_NPCS"] * AN_NPC <= ceiling
    assert [it["name"] for it in container["volumeMounts"]] == [it["name"] for it in pod["volumes"]]
