"""Checks the deployment files as far as that goes with no Docker engine and no cluster. Exits with 1 if a check fails.

static      compose, the Dockerfile, the Kubernetes manifests, Prometheus's config and the alerts' tests
image       the Dockerfile's own install and start steps, replayed in a temporary folder
prometheus  a real Prometheus scrapes the real service, and every dashboard query must return data
"""

import argparse
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.metadata import requires
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import yaml
from local_service import HOST, ROOT, Report, call, free_port, service, started, tool

from editnts.service.settings import Limits

DOCKERFILE = ROOT / "docker/Dockerfile"
PROMETHEUS = ROOT / "docker/prometheus"
TEXT = {"text": "Discontinue the medication prior to the procedure."}


def static(report: Report, folder: Path) -> None:
    limits = Limits()
    drain_s = limits.max_request_s + 2 * limits.max_transfer_s

    compose = [tool("docker-compose")] if shutil.which("docker-compose") else [tool("docker"), "compose"]
    printed = report.run("compose config", *compose, "--profile=gpu", "config", cwd=ROOT)
    services = yaml.safe_load(printed)["services"]
    addresses = {port.get("host_ip") for entry in services.values() for port in entry["ports"]}
    report.check(addresses == {HOST}, f"compose publishes on {addresses}")
    for name in ("editnts", "editnts-gpu"):
        parts = re.findall(r"(\d+)([hms])", services[name]["stop_grace_period"])
        grace_s = sum(int(number) * {"h": 3600, "m": 60, "s": 1}[unit] for number, unit in parts)
        report.check(grace_s > drain_s, f"{name}: a grace of {grace_s} s outlasts a drain of {drain_s} s")

    report.run("hadolint", tool("hadolint"), DOCKERFILE)
    built_for = re.findall(r"nvidia-cuda-runtime\D*([\d.]+)", " ".join(requires("onnxruntime-gpu") or []))
    demanded = re.findall(r"cuda>=([\d.]+)", DOCKERFILE.read_text())
    report.check(built_for and built_for == demanded, f"CUDA: the wheel needs {built_for}, the image {demanded}")

    for layer in (ROOT / "k8s/base", *sorted((ROOT / "k8s/overlays").iterdir())):
        manifests = folder / f"{layer.name}.yaml"
        manifests.write_text(report.run(f"kustomize {layer.name}", tool("kubectl"), "kustomize", layer))
        report.run(f"schemas of {layer.name}", tool("kubernetes-validate"), "--strict", manifests)
        kinds = {manifest["kind"]: manifest for manifest in yaml.safe_load_all(manifests.read_text())}
        pod = kinds["Deployment"]["spec"]["template"]["spec"]
        env = {variable["name"]: variable["value"] for variable in pod["containers"][0]["env"]}
        outlasts = pod["terminationGracePeriodSeconds"] > drain_s + int(env["EDITNTS_DRAIN_DELAY_S"])
        report.check(outlasts, f"{layer.name}: the grace period outlasts a drain")
        if monitor := kinds.get("ServiceMonitor"):  # the validator has no schema for it
            target = kinds["Service"]
            selects = monitor["spec"]["selector"]["matchLabels"].items() <= target["metadata"]["labels"].items()
            same_port = monitor["spec"]["endpoints"][0]["port"] == target["spec"]["ports"][0]["name"]
            report.check(selects and same_port, "the ServiceMonitor finds the Service and its port")

    report.run("promtool check config", tool("promtool"), "check", "config", PROMETHEUS / "prometheus.yml")
    report.run("promtool test rules", tool("promtool"), "test", "rules", PROMETHEUS / "alerts.test.yml")


def steps(stage: str) -> Iterator[tuple[str, str]]:
    """A stage's instructions, after those of the stages that it builds on or copies from."""
    stages: dict[str, list[tuple[str, str]]] = {}
    name = ""
    for line in DOCKERFILE.read_text().replace("\\\n", " ").splitlines():
        if line and not line.startswith("#"):
            keyword, rest = line.split(maxsplit=1)
            if keyword == "FROM":
                rest, _, name = rest.split()
            stages.setdefault(name, []).append((keyword, rest))
    for keyword, rest in stages.get(stage, []):
        if keyword == "FROM":
            yield from steps(rest)
        else:
            yield keyword, rest


def replay(report: Report, stage: str, root: Path, base_path: str) -> dict[str, Any]:
    """Runs a stage with `root` in place of /, and returns what it declares."""
    env = {"PATH": base_path}
    declared: dict[str, Any] = {"ENV": env}
    for keyword, rest in steps(stage):
        moved = re.sub(r"(?<![\w/])/(opt/editnts|src|wheels)\b", rf"{root}/\1", rest)
        if keyword == "ENV":
            for pair in shlex.split(moved.replace("$PATH", env["PATH"])):
                variable, value = pair.split("=", 1)
                env[variable] = value
        elif keyword == "RUN":
            outer = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}  # pip's index
            report.run(f"RUN {' '.join(rest.split())[:70]}", "/bin/sh", "-c", moved, env=outer | env, cwd=root)
        elif keyword == "COPY" and rest.startswith("--from="):
            replay(report, rest.split()[0].removeprefix("--from="), root, base_path)
            for left_behind in ("src", "wheels"):
                shutil.rmtree(root / left_behind)
        elif keyword == "COPY":
            copy_context(Path(moved.split()[1]))
        else:
            declared[keyword] = moved
    return declared


def copy_context(target: Path) -> None:
    target.mkdir()
    rules = (ROOT / ".dockerignore").read_text().split()
    ignore = shutil.ignore_patterns(*(rule.removeprefix("**/") for rule in rules if rule.startswith("**/")))
    for path in (path for rule in rules if rule.startswith("!") for path in ROOT.glob(rule[1:])):
        if path.is_dir():
            shutil.copytree(path, target / path.name, ignore=ignore)
        else:
            shutil.copy(path, target)


def image(report: Report, root: Path, target: str, python: str) -> None:
    root.chmod(0o755)
    (root / "bin").mkdir()
    (root / "bin/python").symlink_to(Path(python).resolve())
    declared = replay(report, target, root, f"{root}/bin:/usr/bin:/bin")
    env = declared["ENV"]
    report.check(env["EDITNTS_HOST"] == "0.0.0.0", "the image listens on all interfaces (here: loopback alone)")
    installed = {path.name.partition("-")[0] for path in root.glob("opt/editnts/lib/*/site-packages/*.dist-info")}
    heavy = {name for name in installed if name.startswith(("torch", "onnxruntime"))}
    size_mb = sum(path.lstat().st_size for path in root.rglob("*")) / 1e6
    report.check(
        heavy == {"onnxruntime" if target == "cpu" else "onnxruntime_gpu"}, f"{heavy}; {size_mb:.0f} MB in all"
    )

    user, group = map(int, declared["USER"].split(":"))
    options: dict[str, Any] = {"cwd": "/", "user": user, "group": group, "extra_groups": []}
    if os.geteuid() != 0:
        print(f"note  not run as user {user}, which takes root")
        options = {"cwd": "/"}
    if target == "cuda":
        env["EDITNTS_DEVICE"] = "auto"  # so that the rest can be checked with no GPU
    command = json.loads(declared["ENTRYPOINT"]) + json.loads(declared["CMD"])
    probe = json.loads(declared["HEALTHCHECK"].partition("CMD")[2])
    with service(command, env, **options) as running:
        status, body = call(running.port, "/simplify", TEXT)
        report.check(status == 200 and json.loads(body)["text"] != TEXT["text"], f"it simplifies: {body[:70]!r}")
        print(f"note  {call(running.port, '/info')[1].decode()}")
        options["env"] = env | {"EDITNTS_PORT": str(running.port)}
        report.run("the health check passes", *probe, **options)
        running.process.terminate()
        report.check(running.process.wait(30) == 0, "SIGTERM ends it with status 0")
    report.check(subprocess.run(probe, capture_output=True, **options).returncode == 1, "the health check then fails")


def prometheus(report: Report, folder: Path) -> None:
    def query(expression: str) -> list[float]:
        _, body = call(port, f"/api/v1/query?{urlencode({'query': expression})}")
        values = (float(series["value"][1]) for series in json.loads(body).get("data", {}).get("result", []))
        return [value for value in values if math.isfinite(value)]

    with service() as running:
        config = yaml.safe_load((PROMETHEUS / "prometheus.yml").read_text())
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        config["rule_files"] = [str(PROMETHEUS / name) for name in config["rule_files"]]
        (job,) = config["scrape_configs"]
        del job["dns_sd_configs"]
        job["static_configs"] = [{"targets": [f"{HOST}:{running.port}"]}]
        (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        port = free_port()
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={HOST}:{port}"]
        with started([tool("prometheus"), *flags], port, "/-/ready", cwd=folder):
            for _ in range(60):
                call(running.port, "/simplify", TEXT)
                call(running.port, "/simplify/batch", {"texts": [TEXT["text"]] * 2})
                call(running.port, "/simplify", {})
                if query('count_over_time(up{job="editnts"}[1m]) > 4'):
                    break
                time.sleep(1)
            for panel in json.loads((ROOT / "docker/grafana/dashboards/editnts.json").read_text())["panels"]:
                for target in panel["targets"]:
                    values = query(target["expr"].replace("$__rate_interval", "1m"))
                    report.check(values, f"{panel['title']}: {[round(value, 3) for value in values]}")
            # The alerts' own tests run on made-up series, so they would miss a metric or label that was renamed.
            for selector in sorted(set(re.findall(r"editnts_\w+(?:{.*?})?", (PROMETHEUS / "alerts.yml").read_text()))):
                report.check(query(selector), f"the alerts' {selector} exists")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["static", "image", "prometheus"])
    parser.add_argument("--target", choices=["cpu", "cuda"], default="cpu", help="the image to replay")
    parser.add_argument(
        "--python", default=sys.executable, help="the base image's stand-in; any user must be able to run it"
    )
    arguments = parser.parse_args()
    report = Report()
    with tempfile.TemporaryDirectory() as name:
        match arguments.check:
            case "static":
                static(report, Path(name))
            case "image":
                image(report, Path(name), arguments.target, arguments.python)
            case "prometheus":
                prometheus(report, Path(name))
    report.exit()


if __name__ == "__main__":
    main()
