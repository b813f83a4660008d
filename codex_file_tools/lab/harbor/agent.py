"""Harbor's own Codex agent, as one arm of a trial. This runs in Harbor's process, on Python 3.12 or later."""

# Harbor is an optional extra, and has no type information.
# mypy: disable-error-code="import-not-found, import-untyped, misc"

import shlex
from typing import Any

from harbor.agents.installed.codex import Codex, CodexOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.trial.result import AgentInfo

from codex_file_tools.lab.harbor import BUNDLE_IN_CONTAINER


class ArmOptions(CodexOptions):
    arm: str
    # Not used here. Harbor stores it with the results, where the report finds it.
    planned: dict[str, Any]
    prompt: str = ""
    # The text of Codex's global AGENTS.md.
    instructions: str = ""
    # The folder to install in the container, for an arm that needs this package there.
    bundle: str | None = None


class ArmAgent(Codex):
    options_model = ArmOptions
    options: ArmOptions

    def to_agent_info(self) -> AgentInfo:
        """Harbor's own tables have a row for each name, and would otherwise pool the arms."""
        return super().to_agent_info().model_copy(update={"name": f"codex-{self.options.arm}"})

    async def configure(self, environment: BaseEnvironment) -> None:
        await super().configure(environment)
        if self.options.bundle is None:
            return
        if (await environment.exec("command -v uv", user="root")).return_code != 0:
            await self.ensure_system_dependencies(environment, ("curl", "ca_certificates"))
        await self.exec_as_root(environment, f"mkdir -p {BUNDLE_IN_CONTAINER}")
        await environment.upload_dir(self.options.bundle, BUNDLE_IN_CONTAINER)
        await self.exec_as_root(environment, f"sh {BUNDLE_IN_CONTAINER}/install.sh")

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        if self.options.prompt:
            instruction += "\n\n" + self.options.prompt
        if self.options.instructions:
            # Harbor removes this folder after each step, and gives it to the agent's user before the next.
            home, text = self._REMOTE_CODEX_HOME, shlex.quote(self.options.instructions)
            await self.exec_as_root(environment, f"mkdir -p {home} && printf %s {text} > {home}/AGENTS.md")
        await super().run(instruction, environment, context)
