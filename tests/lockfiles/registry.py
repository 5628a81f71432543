"""A package registry for every manager, with made-up packages.

    registry.py FOLDER < PACKAGES

PACKAGES is one line of JSON: {name: {version: {"needs": {name: least version}, "peers": [name]}}}.
This writes FOLDER, prints the address on this machine at which it is served, and ends with its input.
"""

import base64
import hashlib
import io
import json
import sys
import tarfile
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(sys.argv[1])
PACKAGES = json.loads(sys.stdin.readline())


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return str(ROOT / path.lstrip("/"))

    def guess_type(self, path):
        return "text/html" if str(path).endswith(".html") else "application/json"

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


def write(path, contents):
    (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
    (ROOT / path).write_bytes(contents.encode() if isinstance(contents, str) else contents)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def npm(name, releases, address):
    versions = {}
    for version, release in releases.items():
        manifest = {"name": name, "version": version, "scripts": {"install": "touch ~/ran"}}
        manifest["dependencies"] = {it: f"^{least}" for it, least in release["needs"].items()}
        manifest["peerDependencies"] = dict.fromkeys(release["peers"], "*")
        text, buffer = json.dumps(manifest).encode(), io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            member = tarfile.TarInfo("package/package.json")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
        packed, file = buffer.getvalue(), f"tarballs/{name}-{version}.tgz"
        write(file, packed)
        manifest["dist"] = {
            "tarball": f"{address}/{file}",
            "shasum": hashlib.sha1(packed).hexdigest(),
            "integrity": "sha512-" + base64.b64encode(hashlib.sha512(packed).digest()).decode(),
        }
        versions[version] = manifest
    times = dict.fromkeys([*versions, "modified"], "2020-01-01T00:00:00.000Z")
    listing = {"name": name, "dist-tags": {"latest": max(versions)}, "versions": versions}
    write(f"npm/{name}", json.dumps(listing | {"time": times}))


def cargo(name, releases):
    lines = ""
    for version, release in releases.items():
        plain = {"features": [], "optional": False, "default_features": True, "kind": "normal"}
        needs = [plain | {"name": it, "req": least} for it, least in release["needs"].items()]
        checksum = hashlib.sha256(f"{name}{version}".encode()).hexdigest()
        entry = {"name": name, "vers": version, "deps": needs, "cksum": checksum, "features": {}}
        lines += json.dumps(entry) + "\n"
    write(f"cargo/index/{name[:2]}/{name[2:4]}/{name}", lines)


def python(name, releases):
    links = ""
    for version, release in releases.items():
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        metadata += "".join(f"Requires-Dist: {it}>={v}\n" for it, v in release["needs"].items())
        info, file = f"{name}-{version}.dist-info", f"{name}-{version}-py3-none-any.whl"
        tags = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        wheel = zipped({f"{info}/METADATA": metadata, f"{info}/WHEEL": tags, f"{info}/RECORD": ""})
        write(f"python/{name}/{file}", wheel)
        links += f'<a href="{file}#sha256={hashlib.sha256(wheel).hexdigest()}">{file}</a>\n'
    write(f"python/{name}/index.html", links)


def go(name, releases):
    module = f"example.com/{name}"
    write(f"go/{module}/@v/list", "".join(f"v{version}\n" for version in releases))
    for version, release in releases.items():
        needs, stem = release["needs"], f"go/{module}/@v/v{version}"
        manifest = f"module {module}\n\ngo 1.21\n"
        manifest += "".join(f"require example.com/{it} v{v}\n" for it, v in needs.items())
        code = f"package {name}\n" + "".join(f'import _ "example.com/{it}"\n' for it in needs)
        write(f"{stem}.info", json.dumps({"Version": f"v{version}"}))
        write(f"{stem}.mod", manifest)
        folder = f"{module}@v{version}"
        write(f"{stem}.zip", zipped({f"{folder}/go.mod": manifest, f"{folder}/a.go": code}))


def composer(name, releases):
    def entry(version, release):
        needs = {f"v/{it}": f"^{least}" for it, least in release["needs"].items()}
        return {"name": f"v/{name}", "version": version, "type": "metapackage", "require": needs}

    return {version: entry(version, release) for version, release in releases.items()}


def main():
    server = Server(("127.0.0.1", 0), Handler)
    address = f"http://127.0.0.1:{server.server_port}"
    for name, releases in PACKAGES.items():
        npm(name, releases, address)
        for publish in (cargo, python, go):
            publish(name, releases)
    listing = {f"v/{name}": composer(name, releases) for name, releases in PACKAGES.items()}
    write("composer/packages.json", json.dumps({"packages": listing}))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(address, flush=True)
    sys.stdin.read()


main()
