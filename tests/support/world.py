"""GitHub (git and the API), skills.sh and three chat services, on one loopback server."""

import json
import os
import re
import shutil
import threading
from contextlib import contextmanager
from datetime import date, timedelta
from urllib.parse import urlencode

from skillgap.bench.network import answer_git
from support.cli import skillgap, write_files
from support.repos import RSS, agent_files, commit, git, skill
from support.server import Response, serve

TODAY = date(2026, 3, 10)
AGENT = "octo/agent"
TOKEN = "ghs_notarealtoken0123456789"
NOT_ACCESSIBLE = "Resource not accessible by integration"
CURATED = ("vercel-labs/agent-skills", "anthropics/skills", "BankrBot/skills", "aeonfun/aeon")


def refusal(status, message, detail=None, **headers):
    errors = {"errors": [{"message": detail}]} if detail else {}
    return Response(status, {"message": message, **errors}, {k.replace("_", "-"): v for k, v in headers.items()})


class World:
    def __init__(self, root):
        self.root = root
        self.checkout = root / "checkout"
        self.remote = root / "github" / f"{AGENT}.git"
        self.facts, self.renamed, self.settings_api = {}, {}, {}
        self.pulls, self.hits, self.messages = [], [], []
        self.issues, self.labels = [], set()
        self.may_write_issues, self.user = True, "github-actions[bot]"
        self.comments, self.events, self.permissions = [], {}, {}
        self.interceptors = []
        self.lock = threading.Lock()

    def start(self, server):
        self.url, self.requests = server.url, server.requests
        self.env = {
            **dict.fromkeys(("GITHUB_API_URL", "GITHUB_SERVER_URL", "SKILLS_API_URL", "TELEGRAM_API_URL"), self.url),
            "GITHUB_TOKEN": TOKEN,
            "SLACK_WEBHOOK_URL": f"{self.url}/slack/hook-secret",
            "SKILLGAP_MODEL": "off",
            "PATH": f"{self.root / 'bin'}:{os.environ['PATH']}",
        }
        self.set_npx("echo 'No skills found'")
        for name in CURATED:
            self.publish(name, skill(f"poems-{len(name)}", "Write short poems."))
        self.publish("anthropics/skills", skill("rss-reader", RSS))
        self.publish(AGENT, agent_files())
        self.clone(self.checkout)

    def set_npx(self, script):
        write_files(self.root / "bin", {"npx": f"#!/bin/sh\n{script}\n"})
        (self.root / "bin/npx").chmod(0o755)

    def publish(self, name, files=None, *, branch="main", remove=(), **facts):
        """Commit to a repository on GitHub, creating it if need be."""
        bare, work = self.root / "github" / f"{name}.git", self.root / "work" / name
        if bare.exists():
            git(work, "pull", "-q", bare, branch)
        else:
            git(self.root, "init", "-q", "--bare", "-b", branch, bare)
        for path in remove:
            shutil.rmtree(work / path)
        tip = commit(work, files, branch)
        git(work, "push", "-q", bare, branch)
        known = {"full_name": name, "default_branch": branch, "archived": False, "pushed_at": f"{TODAY}T01:00:00Z"}
        self.facts[name.lower()] = self.facts.get(name.lower(), known | {"private": False}) | facts
        return tip

    def configure(self, **settings):
        self.publish(AGENT, {".github/skillgap.yml": json.dumps(settings)})

    def clone(self, folder):
        """As actions/checkout leaves it: one commit deep."""
        git(self.root, "clone", "-q", "--depth=1", f"file://{self.remote}", folder)
        git(folder, "remote", "set-url", "origin", f"{self.url}/{AGENT}.git")
        return folder

    def skillgap(self, *args, day=0, env=None, cwd=None):
        today = ("--today", TODAY + timedelta(day))
        return skillgap(*args, *today, cwd=cwd or self.checkout, env=self.env | (env or {}))

    def run(self, *args, **options):
        result = self.skillgap("run", "--json", *args, **options)
        report = result.json
        assert result.code == (report["mode"] == "SEARCH_SKILL_ERROR"), result
        assert TOKEN not in result.out + result.err and "hook-secret" not in result.out + result.err
        return report | {"mode": report["mode"].removeprefix("SEARCH_SKILL_")}

    def file(self, path, branch="main"):
        return git(self.remote, "show", f"{branch}:{path}")

    def log(self, day=0, branch="main"):
        return self.file(f"memory/logs/{TODAY + timedelta(day)}.md", branch)

    def branches(self):
        return git(self.remote, "for-each-ref", "--format=%(refname:short)", "refs/heads").split()

    def close(self, number=1, *, merge=False, day=0, by="octo"):
        pull, when = self.pulls[number - 1], f"{TODAY + timedelta(day)}T12:00:00Z"
        pull.update(state="closed", closed_at=when, merged_at=when if merge else None)
        self.note_event(number, "closed", by)
        if merge:
            work = self.root / "work" / AGENT
            git(work, "pull", "-q", self.remote, "main")
            git(work, "pull", "-q", "--no-rebase", "--no-edit", self.remote, pull["head"]["ref"])
            git(work, "push", "-q", self.remote, "main")

    def note_event(self, number, event, by, **more):
        actor = {"login": by, "type": "Bot" if by.endswith("[bot]") else "User"}
        self.events.setdefault(number, []).append({"event": event, "actor": actor, **more})

    def intercept(self, pattern, reply, times=10**6):
        """Answer requests like "POST /path" with `reply`, or with what `reply(act)` returns; `act()` is the truth."""
        self.interceptors.append([pattern, reply, times])

    def answer(self, request):
        for interceptor in self.interceptors:
            pattern, reply, times = interceptor
            if times > 0 and re.search(pattern, f"{request.method} {request.path}"):
                interceptor[2] -= 1
                return reply(lambda: self.route(request)) if callable(reply) else reply
        return self.route(request)

    def route(self, request):
        path = request.path
        if ".git/" in path:
            if "receive-pack" in path + str(request.query) and "authorization" not in request.headers:
                return Response(401, headers={"WWW-Authenticate": "Basic"})
            name, rest = path[1:].split(".git/")
            name = self.facts.get(self.renamed.get(name.lower(), name).lower(), {}).get("full_name", name)
            target = f"/{name}.git/{rest}?{urlencode(request.query)}"
            status, headers, body = answer_git(
                self.root / "github", request.method, target, request.headers, request.body
            )
            return Response(status, body, headers)
        if path == "/api/search":
            rows = [{"id": f"{source}/{name}", "source": source, "name": name} for source, name in self.hits]
            return Response(body={"skills": rows})
        if path.startswith(("/slack", "/discord", "/bot")):
            self.messages.append(request.json.get("text") or request.json["content"])
            return Response(body="ok" if path.startswith("/slack") else {"ok": True})
        if path == "/graphql":
            pull = self.pulls[int(request.json["variables"]["input"]["pullRequestId"]) - 1]
            mutation = re.search(r"{ (\w+)\(", request.json["query"])[1]
            pull["draft"] = mutation == "convertPullRequestToDraft"
            return Response(body={"data": {mutation: {"clientMutationId": None}}})
        if path == "/user":
            is_app = self.user.endswith("[bot]")
            return refusal(403, NOT_ACCESSIBLE) if is_app else Response(body={"login": self.user})
        with self.lock:
            return self.api(request, *re.fullmatch(r"/repos/([^/]+/[^/]+)/?(.*)", path).groups())

    def api(self, request, name, rest):
        if name.lower() in self.renamed:
            return Response(301, {}, {"Location": f"{self.url}/repos/{self.renamed[name.lower()]}"})
        if name.lower() not in self.facts:
            return refusal(404, "Not Found")
        if not rest:
            return Response(body=self.facts[name.lower()])
        if one := re.fullmatch(r"collaborators/(.+)/permission", rest):
            return Response(body={"permission": self.permissions.get(one[1], "read")})
        if one := re.fullmatch(r"issues/(\d+)/events", rest):
            return Response(body=self.events.get(int(one[1]), []))
        if one := re.fullmatch(r"issues/(\d+)/comments|issues/comments/(\d+)", rest):
            return self.comments_api(request, int(one[1] or one[2]))
        if "labels" in rest:
            return self.labels_api(request, rest)
        if rest.startswith("issues"):
            return self.issues_api(request, rest.partition("/")[2])
        if one := re.fullmatch(r"pulls/(\d+)", rest):
            return self.edit_pull(int(one[1]), **request.json if request.method == "PATCH" else {})
        if rest == "pulls":
            return self.create_pull(**request.json) if request.method == "POST" else self.list_pulls(request.query)
        return Response(body=self.settings_api[rest]) if rest in self.settings_api else refusal(404, "Not Found")

    def edit_pull(self, number, base=None, **fields):
        self.pulls[number - 1].update(fields, **{"base": {"ref": base}} if base else {})
        if fields.get("state") == "closed":
            self.note_event(number, "closed", self.user)
        return Response(body=self.pulls[number - 1])

    def comments_api(self, request, number):
        """`number` is the comment's own in a PATCH, and else its issue's or pull request's."""
        if request.method == "GET":
            return Response(body=[comment for comment in self.comments if comment["issue"] == number])
        if not self.may_write_issues:
            return refusal(403, NOT_ACCESSIBLE)
        if request.method == "POST":
            user = {"login": self.user, "type": "Bot" if self.user.endswith("[bot]") else "User"}
            new_id = max((comment["id"] for comment in self.comments), default=0) + 1
            self.comments.append({"id": new_id, "issue": number, "user": user, **request.json})
            return Response(201, self.comments[-1])
        comment = next((comment for comment in self.comments if comment["id"] == number), {})
        if not comment:
            return refusal(404, "Not Found")
        comment.update(request.json)
        return Response(body=comment)

    def labels_api(self, request, rest):
        """Adding a label that exists needs no right to issues; creating one does."""
        if request.method == "GET":
            name = rest.removeprefix("labels/")
            return Response(body={"name": name}) if name in self.labels else refusal(404, "Not Found")
        if not self.may_write_issues and (rest == "labels" or not self.labels.issuperset(request.json["labels"])):
            return refusal(403, NOT_ACCESSIBLE)
        if rest != "labels":
            self.pulls[int(rest.split("/")[1]) - 1]["labels"] += [{"name": label} for label in request.json["labels"]]
            return Response(body=[])
        if request.json["name"] in self.labels:
            return refusal(422, "Validation Failed")
        self.labels.add(request.json["name"])
        return Response(201, request.json)

    def issues_api(self, request, number):
        """Issues are numbered from 1001, apart from the pull requests."""
        if not self.facts[AGENT].get("has_issues", True):
            return refusal(410, "Issues are disabled for this repo")
        if request.method != "GET" and not self.may_write_issues:
            return refusal(403, NOT_ACCESSIBLE)
        if number:
            issue = next((issue for issue in self.issues if issue["number"] == int(number)), None)
            if issue and request.method == "PATCH":
                issue.update(request.json)
            return Response(body=issue) if issue else refusal(404, "Not Found")
        if request.method == "POST":
            return Response(201, self.open_issue(by=self.user, **request.json))
        state, creator = request.query.get("state", "open"), request.query.get("creator")
        chosen = [i for i in self.issues if state in ("all", i["state"]) and creator in (None, i["user"]["login"])]
        if label := request.query.get("labels"):
            chosen = [issue for issue in chosen if {"name": label} in issue["labels"]]
        return Response(body=chosen[::-1])

    def open_issue(self, title, body, by, labels=(), association="NONE"):
        number = max((issue["number"] for issue in self.issues), default=1000) + 1
        issue = {"number": number, "html_url": f"{self.url}/{AGENT}/issues/{number}", "state": "open"}
        issue |= {"labels": [{"name": label} for label in labels], "author_association": association}
        self.issues.append(issue | {"title": title, "body": body, "user": {"login": by}})
        return self.issues[-1]

    def list_pulls(self, query):
        state, head = query.get("state", "open"), query.get("head")
        chosen = [p for p in self.pulls if state in ("all", p["state"]) and head in (None, p["head"]["label"])]
        return Response(body=chosen[::-1])

    def create_pull(self, title, head, base, body, owner="octo", draft=False):
        label = f"{owner}:{head}"
        if any(pull["state"] == "open" and pull["head"]["label"] == label for pull in self.pulls):
            return refusal(422, "Validation Failed", f"A pull request already exists for {label}.")
        if (owner == "octo" and head not in self.branches()) or len(body) > 65536:
            return refusal(422, "Validation Failed")
        number = len(self.pulls) + 1
        self.pulls.append(
            {
                "number": number,
                "node_id": str(number),
                "draft": draft,
                "html_url": f"{self.url}/{AGENT}/pull/{number}",
                "title": title,
                "body": body,
                "state": "open",
                "merged_at": None,
                "closed_at": None,
                "labels": [],
                "head": {"ref": head, "label": label},
                "base": {"ref": base},
            }
        )
        return Response(201, self.pulls[-1])


@contextmanager
def open_world(root):
    world = World(root)
    with serve(world.answer) as server:
        world.start(server)
        yield world
