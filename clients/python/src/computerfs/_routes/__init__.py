"""The routes of one workspace, a file for each family."""

from .files import FileRoutes
from .fleet import FleetRoutes
from .history import HistoryRoutes
from .ports import PortRoutes
from .scripts import ScriptRoutes
from .tools import ToolRoutes


class AsyncWorkspace(ScriptRoutes, FileRoutes, HistoryRoutes, PortRoutes, ToolRoutes, FleetRoutes):
    """One workspace of a server, from `AsyncClient.workspace`. A relative path starts at /workspace."""
