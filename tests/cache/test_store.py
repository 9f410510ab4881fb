"""The team's store, and what a stranger could put into it."""

import functools
import gzip
import io
import json
import socket
import tarfile
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from gitnexus_kit.index_cache import archive, entry, remote, shelf
from gitnexus_kit.index_cache.entry import BadEntry
from gitnexus_kit.model import KitError


def refused(box, **options):
    done = box.kit("cache", "pull", check=False, **options)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert not (box.root / ".gitnexus").exists()
    return done.stderr


def repack(file, change):
    with tarfile.open(file) as old:
        members = [(member, old.extractfile(member).read()) for member in old]
    with tarfile.open(file, "w:gz") as new:
        for member, content in change(members):
            member.size = len(content)
            new.addfile(member, io.BytesIO(content))


@contextmanager
def served(folder, asked, missing=404, headers=()):
    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def send_error(self, *_):
            super().send_error(missing)

        def send_response(self, code, message=None):
            super().send_response(code, message)
            for header in headers if code == 200 else ():
                self.send_header(*header)

    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def test_init_takes_the_nearest_ancestors_index_and_refreshes_the_rest(pushed):
    _, clone = pushed
    for _ in range(2):
        clone.edit("src/db.py")
        clone.commit()
    assert "takes in 1 file" in clone.kit("init", "--host", "claude", "--yes").stdout
    assert [run["argv"] for run in clone.standin_runs()] == [["analyze", "--index-only", "--force"]]


def test_http_is_read_without_a_listing_and_never_written(pushed):
    (file, clone), asked = pushed, []
    clone.commit()
    with served(file.parent.parent, asked) as address:
        store = {"GITNEXUS_KIT_CACHE_REMOTE": address}
        assert "It is fresh" in clone.kit("cache", "pull", env=store).stdout
        assert "only be read" in clone.kit("cache", "push", env=store, check=False).stderr
    assert asked and all(path.endswith(".tar.gz") for path in asked)


def test_a_store_that_denies_what_it_lacks_is_asked_for_older_commits(pushed):
    file, clone = pushed
    clone.commit()
    with served(file.parent.parent, [], missing=403) as address:
        said = refused(clone, env={"GITNEXUS_KIT_CACHE_REMOTE": f"{address}/wrong"})
        pulled = clone.kit("cache", "pull", env={"GITNEXUS_KIT_CACHE_REMOTE": address})
    assert "403" in said and "Either you may not read it" in said
    assert "It is fresh" in pulled.stdout


def test_so_is_a_bucket_that_may_not_be_listed(pushed, tmp_path):
    _, clone = pushed
    clone.commit()
    with served(tmp_path, [], missing=403) as address:
        bucket = {
            "GITNEXUS_KIT_CACHE_REMOTE": "s3://store",
            "AWS_ENDPOINT_URL": address,
            "AWS_ACCESS_KEY_ID": "dummy-key",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        assert "It is fresh" in clone.kit("cache", "pull", env=bucket).stdout


def test_a_torn_archive_is_named_and_an_older_one_taken(pushed):
    file, clone = pushed
    clone.commit()
    head = clone.git("rev-parse", "HEAD")
    file.with_name(f"{head}.tar.gz").write_bytes(file.read_bytes()[:-20])
    pulled = clone.kit("cache", "pull")
    assert f"{head[:8]} is refused: it is torn" in pulled.stdout + pulled.stderr
    assert f"index of {file.name[:8]}. It is fresh" in pulled.stdout


@pytest.mark.parametrize("is_compressed_again", [False, True])
def test_an_archive_that_is_served_as_gzip_encoded_is_read(pushed, is_compressed_again):
    file, clone = pushed
    if is_compressed_again:
        file.write_bytes(gzip.compress(file.read_bytes()))
    with served(file.parent.parent, [], headers=[("Content-Encoding", "gzip")]) as address:
        pulled = clone.kit("cache", "pull", env={"GITNEXUS_KIT_CACHE_REMOTE": address})
    assert "It is fresh" in pulled.stdout


def test_a_folder_that_is_not_mounted_is_not_pushed_to(cached, tmp_path):
    (tmp_path / "mnt").mkdir()
    store = {"GITNEXUS_KIT_CACHE_REMOTE": str(tmp_path / "mnt/graphs")}
    done = cached.kit("cache", "push", env=store, check=False)
    assert done.returncode == 1 and "mount it, or make it" in done.stderr
    assert not any((tmp_path / "mnt").iterdir())


@pytest.mark.parametrize(
    "address",
    [
        "http://{host}/x?sig=hunter2%2Fhunter2%3D",
        "http://{host}/x?user=me@team&sig=hunter2 hunter2",
        "http://me:hunter2%40@{host}/x",
        "http://me:hunter2@hunter2@{host}/x",
        "{host}/x?sig=hunter2",
    ],
)
def test_no_query_or_password_is_printed(pushed, tmp_path, address):
    _, clone = pushed
    with served(tmp_path, [], missing=403) as origin:
        store = {"GITNEXUS_KIT_CACHE_REMOTE": address.format(host=origin.removeprefix("http://"))}
        said = refused(clone, env=store) + clone.kit("cache", "push", env=store, check=False).stderr
    assert "the store" in said and "hunter2" not in said


def test_a_missing_s3_package_is_not_advised_by_the_kits_name(monkeypatch):
    monkeypatch.setattr(remote.fsspec.core, "url_to_fs", lambda *_, **__: __import__("absent"))
    with pytest.raises(KitError, match="pipx inject gitnexus-kit s3fs"):
        remote.TeamStore("s3://bucket", "")


@pytest.mark.parametrize("path", ["src/db.py", "src/untracked.py", "README.md"])
def test_only_committed_content_is_pushed(cached, tmp_path, path):
    cached.write(path, "secret = 1\n")
    cached.kit("refresh")
    (tmp_path / "store").mkdir()
    store = {"GITNEXUS_KIT_CACHE_REMOTE": str(tmp_path / "store")}
    assert path in cached.kit("cache", "push", env=store, check=False).stderr
    assert not any((tmp_path / "store").iterdir())


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_does_not_see_is_not_pushed(cached, tmp_path, flag):
    cached.git("update-index", flag, "src/db.py")
    test_only_committed_content_is_pushed(cached, tmp_path, "src/db.py")


def test_unattended_runs_leave_the_store_alone(pushed):
    _, clone = pushed
    clone.kit("refresh", "--background")
    clone.settle()
    assert len(clone.standin_runs()) == 1


def test_many_writers_leave_one_whole_file(tmp_path):
    def put(number):
        (source := tmp_path / str(number)).write_bytes(bytes([number]) * 10**6)
        remote.TeamStore(str(tmp_path / "store"), "").put(str(source), "a/b", lambda *_: None)

    (tmp_path / "store").mkdir()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(put, range(16)))
    (file,) = (tmp_path / "store/a").iterdir()
    assert len(set(file.read_bytes())) == 1 and file.stat().st_size == 10**6


def test_a_dead_store_is_named_without_its_password(pushed, tmp_path):
    _, clone = pushed
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        address = f"http://me:hunter2@127.0.0.1:{unserved.getsockname()[1]}/x"
        said = refused(clone, env={"GITNEXUS_KIT_CACHE_REMOTE": address})
    assert "could not be used" in said and "hunter2" not in said
    assert "is no folder" in refused(clone, env={"GITNEXUS_KIT_CACHE_REMOTE": "nowhere"})


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, tarfile.REGTYPE) for name in ("../evil", "/tmp/evil", "index/../../evil")),
        *((name, tarfile.REGTYPE) for name in ("index/run.cjs", "symbols")),
        *(("index/parse-cache/a", kind) for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE)),
    ],
)
def test_a_member_that_no_index_has_is_refused(pushed, name, kind):
    file, clone = pushed
    extra = tarfile.TarInfo(name)
    extra.type, extra.linkname = kind, "entry.json"
    repack(file, lambda members: [*members, (extra, b"")])
    assert "which no index has" in refused(clone)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(b"graph", b"giraf", "altered"), (b'"version":1', b'"version":2', "format 2")],
)
def test_an_altered_or_newer_entry_is_named(pushed, old, new, cause):
    file, clone = pushed
    repack(
        file,
        lambda found: [(m, c.replace(old, new, len(c) < 9 or b"version" in old)) for m, c in found],
    )
    assert cause in refused(clone)


def test_a_pulled_entry_names_no_program(pushed):
    file, clone = pushed
    with shelf.draft() as folder:
        described = archive.unpack(str(file), "gitnexus", folder)
        path = f"{folder}/index/gitnexus.json"
        with open(path) as metadata:
            fields = json.load(metadata)
        with open(path, "w") as metadata:
            json.dump(
                {**fields, "runnerIdentity": {"x": "/bin/evil"}, "graphPath": "/evil"}, metadata
            )
        entry.write(folder, described)
        with tarfile.open(file, "w:gz") as packed:
            for name in ("entry.json", *entry.read(folder).checksums):
                packed.add(f"{folder}/{name}", name)
    clone.kit("cache", "pull")
    assert "evil" not in (clone.root / ".gitnexus/gitnexus.json").read_text()


def test_an_entry_past_the_limit_is_refused_before_it_is_unpacked(tmp_path):
    member = tarfile.TarInfo("index/lbug")
    member.size = archive.MOST_UNPACKED_BYTES + 1
    with tarfile.open(tmp_path / "huge", "w:gz") as packed:
        packed.fileobj.write(member.tobuf())
    with pytest.raises(BadEntry, match="limit of 8 GB"):
        archive.unpack(str(tmp_path / "huge"), "gitnexus", str(tmp_path))


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(at=st.floats(0.05, 0.99), is_cut=st.booleans())
def test_a_torn_archive_is_always_refused(pushed, at, is_cut):
    whole = pushed[0].read_bytes()
    place = int(len(whole) * at)
    rest = b"" if is_cut else bytes([whole[place] ^ 0x55]) + whole[place + 1 :]
    torn = pushed[0].with_name("torn")
    torn.write_bytes(whole[:place] + rest)
    with suppress(EOFError, zlib.error, gzip.BadGzipFile):
        # A changed byte can spell the same content in another way.
        assume(gzip.decompress(torn.read_bytes()) != gzip.decompress(whole))
    with shelf.draft() as folder, pytest.raises(BadEntry):
        archive.unpack(str(torn), "gitnexus", folder)
