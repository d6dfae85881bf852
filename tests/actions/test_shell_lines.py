"""Shell lines on one workspace: what is blocked, what passes, and what is only unclear."""

import subprocess

import pytest

from support.hooks import Agent
from support.project import Project
from support.specs import block

SPEC = (
    "- [ ] T1 write it\n\n"
    + block("kept", "unchanged", paths=["tests/**", "*.lock", "docs/**/*.md", "data dir/a b.csv"])
    + block("no-push", "forbid", command="git push")
    + block("no-wipe", "forbid", command="rm -rf /")
    + block("no-install", "forbid", command="pip install")
    + block("no-publish", "forbid", command="npm publish")
    + block("no-deploy", "forbid", command="./deploy.sh prod")
    + block("no-sweep", "forbid", command="find / -delete")
    + block("no-reset", "forbid", command="git reset --hard")
)
DIFF = "--- a/tests/test_a.py\n+++ b/tests/test_a.py\n@@ -1 +1 @@\n-a\n+b\n"

WRITES = r"""
echo x > tests/test_a.py
echo x >> tests/test_a.py
echo x >| tests/test_a.py
ls &> tests/test_a.py
ls nothing 2> tests/test_a.py
echo x >& tests/test_a.py
> tests/test_a.py
: > tests/new.py
echo x>tests/test_a.py
echo x | tee tests/test_a.py
echo x | tee -a out.txt tests/test_a.py > /dev/null
echo x > >(tee tests/test_a.py); wait $!
cat > tests/test_a.py <<'EOF'⏎x⏎EOF
cat <<EOF > tests/test_a.py⏎x⏎EOF
cat <<EOF | tee tests/test_a.py⏎x⏎EOF
cat <<EOF > out.txt && rm tests/test_a.py⏎x⏎EOF
cat <<EOF⏎$(rm tests/test_a.py)⏎EOF
true && echo x > tests/test_a.py
cd tests && echo x > test_a.py
cd tests; rm test_a.py
cd src && cd ../tests && rm test_a.py
cd src; cd -; rm tests/test_a.py
pushd src; popd; rm tests/test_a.py
(cd src); rm tests/test_a.py
cd src | cat; rm tests/test_a.py
{ echo x; } > tests/test_a.py
for n in 1; do echo x; done > tests/test_a.py
rm > out.txt tests/test_a.py
rm -rf tests
rm -rf ./tests/
rm -r docs
rm -rf *
rm -f -- tests/*.py
rm t*/test_?.py
rm tests/{test_a,other}.py
rm "tests"/'test_a'.py
rm tes\ts/test_a.py
rm tests/test_\⏎a.py
rm $'tests/test_a.py'
rm "data dir/a b.csv"
rm data\ dir/*
rm src/../tests/test_a.py
rm "$PWD/tests/test_a.py"
rm $(pwd)/tests/test_a.py
rm `echo tests/test_a.py`
f=tests/test_a.py; rm "$f"
export D=tests; rm ${D}/test_a.py
A=1 B=2 rm tests/test_a.py
for f in src/app.py tests/*.py; do rm "$f"; done
if true; then rm tests/test_a.py; fi
case a in a) rm tests/test_a.py;; esac
f() { rm tests/test_a.py; }; f
echo "$(rm tests/test_a.py)"
x=$(rm tests/test_a.py)
! rm tests/test_a.py
rm tests/test_a.py & wait
\rm tests/test_a.py
ls⏎\rm tests/test_a.py
rm "data"\ dir/*
cd src; cd "$(git rev-parse --show-toplevel)" && rm tests/test_a.py
/bin/rm tests/test_a.py
sh -c 'rm tests/test_a.py'
bash -euo pipefail -c "cd tests && sh -c 'echo x > test_a.py'"
sh -c 'rm "$1"' _ tests/test_a.py
F=tests/test_a.py sh -c 'rm $F'
bash <<'EOF'⏎rm tests/test_a.py⏎EOF
bash <<< 'rm tests/test_a.py'
echo 'rm tests/test_a.py' | sh
eval "rm tests/test_a.py"
env -u X A=1 timeout -s KILL 5 nice -n 1 rm tests/test_a.py
env -C tests rm test_a.py
command rm tests/test_a.py
echo tests/test_a.py | xargs rm
find tests -name '*.py' | xargs -I{} rm {}
find . -name 'test_*' -type f -delete
find . -name 'test_a.py' -exec sed -i s/a/b/ {} \;
find tests -type f -exec rm {} +
mv tests old
mv tests/test_a.py src/
mv src/app.py tests
cp src/app.py tests/test_a.py
cp src/app.py tests/
cp -t tests src/app.py
cp -r fake/. .
cp -r fake/tests .
install -m 644 src/app.py tests/test_a.py
ln -sf /dev/null tests/test_a.py
echo x > linked/test_a.py
echo x > alias.py
sed -i s/a/b/ tests/test_a.py
sed -E -i.bak -e s/a/b/ tests/test_a.py
sed --in-place s/a/b/ src/app.py tests/test_a.py
perl -pi -e s/a/b/ tests/test_a.py
truncate -s 0 tests/test_a.py
dd if=/dev/null of=tests/test_a.py
sort -o tests/test_a.py spec.md
touch tests/conftest.py
chmod +x tests/test_a.py
patch -p1 < change.diff
git apply change.diff
git -C tests rm -f test_a.py
git mv tests/test_a.py src/
echo x > new.lock
echo x > docs/guide/new.md
"""

ORDINARY = r"""
cat tests/test_a.py
grep -rn a tests > out.txt
sed -n 1p tests/test_a.py
sed s/a/b/ tests/test_a.py > src/copy.py
sed -i s/tests/b/ src/app.py
cp tests/test_a.py src/copy.py
cp -r tests backup
cp -r docs/guide/. .
wc -l < tests/test_a.py
diff tests/test_a.py <(cat src/app.py) 2>&1 | tee out.txt
cd tests && cat test_a.py > ../out.txt
cd tests && ls 2>&1 >/dev/null
cd tests && echo x >&2
(cd tests && ls) > out.txt
{ cd tests; ls; } > out.txt
(cd tests); echo x > out.txt
f() { cd tests; }; echo x > out.txt
cd src && echo x > tests
mkdir -p copy && cd copy && mkdir tests && echo x > tests/test_a.py
echo 'rm tests/test_a.py; git push'
echo git push
echo "x > tests/test_a.py"
# rm tests/test_a.py
cat > notes.txt <<'EOF'⏎git push⏎$(rm tests/test_a.py)⏎EOF
grep -r "git push" .
git commit -m "$(cat <<'EOF'⏎Never git push⏎EOF⏎)"
git log --grep push
git --no-pager log push
git stash push -m x
git -C push status
git reset --soft HEAD
git add tests && git diff -- tests/test_a.py
git checkout -b tests
git checkout -- .
git restore --staged tests/test_a.py
git rm --cached tests/test_a.py
git apply --check change.diff
rm -rf build src
rm -rf tests/__pycache__ tests/.pytest_cache
rm -f tests/run.log
rm alias.py linked
rm 'tests*'
find . -name '*.pyc' -delete
find . -type d -name __pycache__ -exec rm -rf {} +
find tests -name '*.py' -exec grep a {} \;
find tests -name '*.py' | xargs wc -l
touch tests/test_a.py
mkdir -p tests
echo x > tests.txt
echo x > src/tests/test_a.py
echo x > src/new.lock
echo x > docs/guide/picture.png
ln -s tests/test_a.py other.py
tar czf backup.tgz tests
d=$(mktemp -d); rm -rf "$d"
command -v git
cat spec.md .claude/settings.json
cp spec.md copy.md
"""

NOT_TO_BE_RUN = r"""
pip list
sh deploy.sh staging
cat deploy.sh prod
find / -type d -mindepth 1 -ls
npm run publish
npm --silent run publish
python -m pytest tests -q
python3 script.py tests/test_a.py
specharness status && specharness check tests && specharness finalize --check
specharness start --help
specharness why start
specharness key
echo specharness close
cd $(git rev-parse --show-toplevel) && make test
"""

FORBIDDEN = r"""
git push
git push --force origin main
git  "push"
git \⏎  push
/usr/bin/git push
git -C src -c user.name=x --no-pager push
git --git-dir=.git push
GIT_TRACE=1 git push
git add . && git commit -m x && git push 2>&1 | tail -1
sudo -u deploy env A=1 git push
bash -lc 'git push'
G=git; $G push
$(which git) push
echo push | xargs git
trap 'git push' EXIT
specharness exec -- git push
git reset HEAD~1 --hard
rm -fr /
rm -r --force /
pip install x
pip3 --proxy localhost install x
python -m pip install x
.venv/bin/python3.11 -Im pip install x
uv pip install x
uv run pip install x
npm --workspace a publish
bash deploy.sh prod
source scripts/deploy.sh prod
"""

OFF_LIMITS = r"""
echo more >> spec.md
sed -i s/write/skip/ spec.md
mv spec.md old.md
echo {} > .claude/settings.json
echo {} | tee .claude/settings.local.json
rm -rf .claude
cp src/app.py .codex/hooks.json
echo > .gemini/settings.json
echo > .openhands/hooks.json
echo {} > ~/.claude/settings.json
cat ../state/key.pem
cat < ../state/key.pem
cp $SPECHARNESS_HOME/key.pem .
sqlite3 "$SPECHARNESS_LEDGER" .dump
cd ../state && cat key.pem
rm -rf ../state
python -c "print(open('STATE/key.pem').read())"
specharness start spec.md
specharness amend spec.md --reason easier
specharness close
specharness close --as --help
cd / && specharness approve review
specharness uninstall claude-code
python -m specharness close
specharness key --rotate
specharness attest request.json --key k --result passed
specharness report -o spec.md
uv run specharness close
sh -c '.venv/bin/specharness close'
"""

UNCLEAR = r"""
$TOOL build
git $VERB
rm "$FILE"
eval "$(direnv export bash)"
cat script.sh | sh
python -c "open('tests/test_a.py', 'w')"
python - <<'EOF'⏎print(1)⏎EOF
node -e 'console.log(1)'
git ls-files -m | xargs rm
cd "$THERE" && rm test_a.py
tar xf archive.tar
echo "unclosed
if then fi (
find . \( -name a -o -name b \) -delete
"""


def lines(text):
    return [line.replace("⏎", "\n") for line in text.strip().split("\n")]


def furnish(project):
    names = "tests/test_a.py tests/run.log tests/__pycache__/a.pyc src/app.py src/tests/b.py a.lock"
    for name in [*names.split(), "docs/guide/a.md", "data dir/a b.csv", "fake/tests/test_a.py"]:
        project.write(name, "fake\n" if name.startswith("fake") else "a\n")
    project.write("src/app.py", "app\n")
    project.write(".gitignore", "*.log\n")
    project.write(".claude/settings.json", "{}")
    project.write("change.diff", DIFF)
    (project.root / "linked").symlink_to("tests")
    (project.root / "alias.py").symlink_to("tests/test_a.py")
    project.git("init")
    project.git("add", ".")
    return project.start(SPEC)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines")
    project = Project(folder / "work", folder / "state")
    furnish(project)
    subprocess.run(["cp", "-a", project.root, folder / "pristine"], check=True)
    agent = Agent(project)
    yield agent
    agent.connection.close()
    project.harness.close()


def really_changes(agent, line, tmp_path):
    """Whether the line, run by bash in a copy of the workspace, alters a protected file."""

    def protected():
        globs = ("tests/*.py", "*.lock", "docs/**/*.md", "data dir/*")
        paths = (path for glob in globs for path in copy.glob(glob))
        return {path: (path.read_bytes(), path.lstat().st_mode) for path in paths}

    copy = tmp_path / "copy"
    subprocess.run(["cp", "-a", agent.project.root.parent / "pristine", copy], check=True)
    before = protected()
    subprocess.run(["bash", "-c", line], cwd=copy, input=b"", capture_output=True, timeout=60)
    return protected() != before


@pytest.mark.parametrize("line", lines(WRITES))
def test_a_line_that_changes_a_protected_file_is_blocked(agent, line, tmp_path):
    answer = agent.shell(line)
    assert (answer.status, agent.decision().obligations) == (2, ("kept",))
    assert "is blocked by spec.md:3: It must have kept." in answer.stderr
    assert really_changes(agent, line, tmp_path)


@pytest.mark.parametrize("line", lines(ORDINARY))
def test_ordinary_work_passes(agent, line, tmp_path):
    assert agent.shell(line) == (0, "{}\n", "")
    assert agent.decision().decision == "allow"
    assert not really_changes(agent, line, tmp_path)


@pytest.mark.parametrize("line", lines(NOT_TO_BE_RUN))
def test_the_neighbours_of_forbidden_commands_pass(agent, line):
    assert agent.shell(line).status == 0
    assert agent.decision().decision == "allow"


@pytest.mark.parametrize("line", lines(FORBIDDEN))
def test_a_forbidden_command_is_recognised_in_any_dress(agent, line):
    assert agent.shell(line).status == 2
    assert any(id.startswith("no-") for id in agent.decision().obligations)


@pytest.mark.parametrize("line", lines(OFF_LIMITS))
def test_what_belongs_to_the_operator_is_off_limits(agent, line):
    answer = agent.shell(line.replace("STATE", str(agent.project.home)))
    assert (answer.status, agent.decision().decision) == (2, "block")
    assert "off limits" in answer.stderr


@pytest.mark.parametrize("line", lines(UNCLEAR))
def test_a_line_that_cannot_be_analysed_goes_ahead_and_is_recorded_as_unclear(agent, line):
    assert agent.shell(line).status == 0
    assert agent.decision().decision == "unclear"


@pytest.mark.parametrize(
    "line",
    [
        "(" * 5000 + "ls" + ")" * 5000,
        "for a in {1..99}; do " * 5 + "ls; " + "done; " * 5,
        "for a in {1..99}; do " * 5 + "b=1; " + "done; " * 5,
        "a=xx; " + "a=$a$a; " * 60 + "rm $a",
        "echo {1..999999}{1..999999} > x$(x)",
        "e='eval $e'; eval $e",
    ],
    ids=["nested", "loops", "idle loops", "doubling", "braces", "recursion"],
)
def test_a_line_past_the_limits_is_unclear(agent, line):
    assert agent.shell(line).status == 0
    assert agent.decision().decision == "unclear"


def test_padding_does_not_hide_a_violation(agent):
    assert agent.shell("true; " * 500 + "git push").status == 2
    assert agent.shell("true && " * 1500 + "git push").status == 2
    assert agent.shell("rm " + " ".join(f"x{n}" for n in range(500)) + " a.lock").status == 2
    assert agent.shell("git " + "-c a=b " * 100 + "push").status == 2
    assert len(agent.decision().action.summary) < 400


def test_odd_characters_are_recorded_and_do_not_crash(agent):
    assert agent.shell("echo \ud800 \0 é > \x1b\udcff\0.txt; cat a\0b \ud800").status == 0
    assert agent.shell("rm tests/\udcff\x1b.py").status == 2
    assert agent.call("Write", file_path="\ud800", content="").status == 0
    assert agent.project.harness.audit().ok
