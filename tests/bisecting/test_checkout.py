import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from passtime.git.checkout import Checkout, Origin
from passtime.git.commands import GitError

from support.repositories import Repository
from support.running import write


@pytest.fixture
def user(folder):
    return Repository("user")


@pytest.fixture
def checkout_of(folder, monkeypatch):
    def make(place):
        monkeypatch.chdir(place)
        return Checkout(Origin.here(), folder / "own")

    return make


def files(checkout):
    paths = (path for path in checkout.folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(checkout.folder)): path.read_text() for path in paths if path.name[0] != "."}


def test_what_a_build_changed_is_undone_and_what_it_made_stays(user, checkout_of):
    first, second = user.commit(files={"a": "1", "b": "1"}), user.commit(files={"b": "2"})
    checkout = checkout_of(user.folder)
    checkout.switch(first)
    write(checkout.folder / "a", "changed")
    write(checkout.folder / "a.o", "made")
    checkout.switch(second)
    assert files(checkout) == {"a": "1", "b": "2", "a.o": "made"}


def test_python_does_not_run_the_bytecode_of_the_commit_before(user, checkout_of):
    commits = [user.commit(files={"m.py": f"print({n})"}) for n in range(3)]
    checkout, printed = checkout_of(user.folder), []
    for commit in commits:
        checkout.switch(commit)
        printed += subprocess.check_output([sys.executable, "-Ec", "import m"], cwd=checkout.folder).split()
    assert printed == [b"0", b"1", b"2"]


def test_submodules_follow_each_commit_without_a_network(user, checkout_of):
    inner, library = Repository("inner"), Repository("library")
    inner.commit(files={"deep": "0"})
    library.git("submodule", "add", "-q", inner.folder, "inner")
    old, new = (library.commit(files={"version": text}) for text in "12")
    without = user.commit()
    user.git("submodule", "add", "-q", "--name", "a.name", library.folder, "lib")
    user.git("submodule", "update", "-q", "--init", "--recursive")
    pinned = {}
    for version, commit in (("1", old), ("2", new)):
        user.git("-C", "lib", "checkout", "-q", commit)
        user.git("add", "lib")
        pinned[version] = user.commit()
    user.git("rm", "-qf", "lib")  # its repository stays in .git/modules
    user.commit()
    for origin in (inner, library):
        shutil.rmtree(origin.folder)
    checkout = checkout_of(user.folder)
    for version in "21":
        checkout.switch(pinned[version])
        assert files(checkout) == {"lib/version": version, "lib/inner/deep": "0"}
    checkout.switch(without)
    assert files(checkout) == {}


def test_a_submodule_that_lacks_the_commit_is_named(user, checkout_of):
    library = Repository("library")
    library.commit()
    user.git("submodule", "add", "-q", library.folder, "lib")
    user.git("update-index", "--cacheinfo", f"160000,{library.commit('not fetched')},lib")
    with pytest.raises(GitError, match="submodule lib"):
        checkout_of(user.folder).switch(user.commit())


@pytest.mark.parametrize(
    "how", ["clone -q --bare", "clone -q --depth=1", "clone -q --filter=blob:none --no-checkout", "worktree"]
)
def test_every_kind_of_clone_can_be_borrowed_from(user, checkout_of, folder, how):
    user.commit(files={"a": "1"})
    commit = user.commit(files={"a": "2"})
    user.git("tag", "-a", "-m", "release", "v2")
    user.git("config", "uploadpack.allowFilter", "true")
    user.git(
        *(["worktree", "add", "-q"] if how == "worktree" else [*how.split(), user.folder.as_uri()]), "../copy"
    )
    checkout = checkout_of(folder / "copy")
    checkout.switch(commit)
    assert (files(checkout), user.git("-C", checkout.folder, "describe")) == ({"a": "2"}, "v2")


def test_a_sparse_checkout_with_long_hashes_stays_sparse(checkout_of):
    user = Repository("user", "--object-format=sha256")
    commit = user.commit(files={"llvm/a": "1", "flang/b": "2"})
    user.git("sparse-checkout", "set", "llvm")
    checkout = checkout_of(user.folder)
    checkout.switch(commit)
    assert files(checkout) == {"llvm/a": "1"}


def test_a_file_that_the_repository_has_lost_is_an_error(user, checkout_of):
    commit = user.commit(files={"a": "1"})
    blob = user.git("rev-parse", "HEAD:a")
    (user.folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with pytest.raises(GitError):
        checkout_of(user.folder).switch(commit)


def test_what_a_killed_git_left_is_no_obstacle(user, checkout_of):
    commit = user.commit(files={"a": "1"})
    write(checkout_of(user.folder).folder / ".git/index.lock", "")
    checkout = checkout_of(user.folder)
    checkout.switch(commit)
    assert files(checkout) == {"a": "1"}


def test_a_checkout_inside_the_users_tree_never_falls_back_on_their_repository(user, monkeypatch):
    first, _ = user.commit(files={"a": "1"}), user.commit(files={"a": "2"})
    monkeypatch.chdir(user.folder)
    checkout = Checkout(Origin.here(), user.folder / "kept")
    shutil.rmtree(checkout.folder / ".git")
    with pytest.raises(GitError):
        checkout.switch(first)
    assert Path("a").read_text() == "2"
