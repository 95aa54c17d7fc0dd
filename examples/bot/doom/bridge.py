"""Lets the bot play one deathmatch of ViZDoom: bridge.py SEED SECONDS OPPONENTS STOCK.

It writes the level, then answers each command on standard input with a percept, and
ends with the score. Each is a line of JSON, in the shapes of `src/world.rs`.
If STOCK is 1, each percept comes with all the items, for the scripted gatherer.
"""

import json
import math
import os
import shutil
import sys
import tempfile
from collections import deque
from typing import Any, TextIO

try:
    import numpy as np
    import vizdoom
except ImportError as missing:
    sys.exit(
        f"error: {sys.executable} has no module `{missing.name}`\n"
        "help: run `pip install vizdoom`, or name another Python with --python"
    )

# The bridge tells items apart by the categories of their labels.
if [int(part) for part in vizdoom.__version__.split(".")[:2]] < [1, 3]:
    sys.exit(
        f"error: {sys.executable} has ViZDoom {vizdoom.__version__}, and the bot needs 1.3 or later\n"
        "help: run `pip install --upgrade vizdoom`"
    )

Json = dict[str, Any]
Variable = vizdoom.GameVariable

TICS_A_SECOND = 35
TICS_A_STEP = 4
WARM_UP_SECONDS = 1.0
MOST_TURN = 15.0  # degrees a tic, about as in the arena
THRUST = 35.0  # between Doom's walk (25) and its run (50)
SPEED = 400.0  # units a second, which that thrust keeps up

GRID = 32
CLEARANCE = 23  # more than half a diagonal, so that no edge crosses a wall
BARREL_CLEARANCE = 26  # things are squares, and this is half a barrel and half a body
BODY_RADIUS = 15
BODY_HEIGHT = 56
HIGHEST_STEP = 24

FULL_HEALTH = 100
ITEM_SECONDS = 30.0

STRONG_MISSILES = {"Rocket", "PlasmaBall", "BFGBall"}
STRONG_DAMAGE = 30
DAMAGE_SECONDS = 2.0


def start(seed: int, opponents: int) -> Any:
    game: Any = vizdoom.DoomGame()
    game.set_doom_scenario_path(os.path.join(vizdoom.scenarios_path, "cig.wad"))
    game.set_doom_map("map02")
    game.set_window_visible(False)
    game.set_sound_enabled(False)
    game.set_mode(vizdoom.Mode.PLAYER)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_screen_format(vizdoom.ScreenFormat.GRAY8)
    game.set_labels_buffer_enabled(True)
    game.set_sectors_info_enabled(True)
    game.set_objects_info_enabled(True)
    game.set_seed(seed)
    buttons = vizdoom.Button
    game.set_available_buttons(
        [
            buttons.ATTACK,
            buttons.MOVE_FORWARD_BACKWARD_DELTA,
            buttons.MOVE_LEFT_RIGHT_DELTA,
            buttons.TURN_LEFT_RIGHT_DELTA,
        ]
    )
    # The engine's arguments are split at spaces, which the package's path may have.
    shutil.copy(os.path.join(os.path.dirname(vizdoom.__file__), "bots.cfg"), ".")
    # With `-host 1` the engine opens no socket.
    game.add_game_args(
        "-host 1 -deathmatch +sv_forcerespawn 1 +sv_spawnfarthest 1 +name Bayes"
        " +viz_bots_path bots.cfg"
    )
    game.init()
    game.send_game_command("removebots")
    for _ in range(opponents):
        game.send_game_command("addbot")
    return game


def level(sectors: list[Any], objects: list[Any]) -> Json:
    """A grid of the places where a player can stand, joined where one can step."""
    lines = [line for sector in sectors for line in sector.lines]
    xs, ys = [line.x1 for line in lines], [line.y1 for line in lines]
    x, y = np.mgrid[min(xs) : max(xs) : GRID, min(ys) : max(ys) : GRID]

    clear = np.ones(x.shape, dtype=bool)
    for wall in (line for line in lines if line.is_blocking):
        dx, dy = wall.x2 - wall.x1, wall.y2 - wall.y1
        along = ((x - wall.x1) * dx + (y - wall.y1) * dy) / (dx * dx + dy * dy)
        along = along.clip(0, 1)
        away = np.hypot(x - wall.x1 - along * dx, y - wall.y1 - along * dy)
        clear &= away >= CLEARANCE
    for barrel in (it for it in objects if it.name == "ExplosiveBarrel"):
        away = np.maximum(abs(x - barrel.position_x), abs(y - barrel.position_y))
        clear &= away >= BARREL_CLEARANCE

    # The floor under each corner of a body, which is NaN outside the map.
    corners = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * BODY_RADIUS
    cx, cy = x[clear] + corners[:, :1], y[clear] + corners[:, 1:]
    floors = np.full(cx.shape, np.nan)
    for sector in sectors:
        inside = np.zeros(cx.shape, dtype=bool)
        for line in (line for line in sector.lines if line.y1 != line.y2):
            slope = (line.x2 - line.x1) / (line.y2 - line.y1)
            crosses = (line.y1 > cy) != (line.y2 > cy)
            inside ^= crosses & (cx < line.x1 + (cy - line.y1) * slope)
        if sector.ceiling_height - sector.floor_height >= BODY_HEIGHT:
            floors[inside] = sector.floor_height
    flat = np.ptp(floors, axis=0) <= HIGHEST_STEP
    points = np.stack([x[clear], y[clear], floors.max(axis=0)], axis=1)[flat].tolist()

    index = {(px, py): node for node, (px, py, _) in enumerate(points)}
    edges = [
        (node, other)
        for node, (px, py, z) in enumerate(points)
        for dx in (-GRID, 0, GRID)
        for dy in (-GRID, 0, GRID)
        if (other := index.get((px + dx, py + dy), node)) != node
        and points[other][2] - z <= HIGHEST_STEP
    ]
    return {"points": points, "edges": edges, "reach": 1.5 * GRID}


class Player:
    """The bot's body. It reads the screen's labels and its own status, and no more."""

    def __init__(self, game: Any) -> None:
        self.game = game
        self.last: Json | None = None
        self.weapons = 0.0
        self.wounds: deque[tuple[float, int]] = deque()

    def read(self, name: str) -> float:
        return float(self.game.get_game_variable(getattr(Variable, name)))

    def time(self) -> float:
        return float(self.game.get_episode_time()) / TICS_A_SECOND

    def act(self, command: Json) -> None:
        forward = right = turn = 0.0
        if self.last:
            (x, y, _), (vx, vy, _) = self.last["position"], self.last["velocity"]
            yaw = self.last["yaw"]
            if face := command["face"]:
                wanted = math.atan2(face[1] - y, face[0] - x) - yaw
                turn = math.degrees(math.remainder(wanted, math.tau)) / TICS_A_STEP
                turn = max(-MOST_TURN, min(MOST_TURN, turn))
            if go := command["go"]:
                # Doom's floor is slippery, so some of the push is against the drift.
                way = math.atan2(go[1] - y, go[0] - x)
                push = math.atan2(
                    SPEED * math.sin(way) - vy / 2, SPEED * math.cos(way) - vx / 2
                )
                push -= yaw + math.radians(turn) * TICS_A_STEP / 2
                forward, right = THRUST * math.cos(push), -THRUST * math.sin(push)
        self.game.make_action([command["fire"], forward, right, -turn], TICS_A_STEP)
        if self.game.is_player_dead():
            self.game.respawn_player()
            self.last = None

    def perceive(self) -> Json:
        now, last = self.time(), self.last
        position = [self.read(f"POSITION_{axis}") for axis in "XYZ"]
        before = last["position"] if last else position
        rate = TICS_A_SECOND / TICS_A_STEP
        slot, health = self.read("SELECTED_WEAPON"), int(self.read("HEALTH"))
        self.last = {
            "position": position,
            "velocity": [(a - b) * rate for a, b in zip(position, before, strict=True)],
            "yaw": math.radians(self.read("ANGLE")),
            "health": health,
            "weapon": "None" if slot <= 2 else "Weak" if slot <= 4 else "Strong",
        }
        healed = health - last["health"] if last else 0
        weapons = sum(self.read(f"WEAPON{slot}") for slot in range(3, 8))
        armed, self.weapons = last and weapons > self.weapons, weapons
        if healed < 0:
            self.wounds.append((now, -healed))
        while self.wounds and (not last or now - self.wounds[0][0] > DAMAGE_SECONDS):
            self.wounds.popleft()

        labels = [
            it for it in self.game.get_state().labels if it.object_category != "Self"
        ]
        weapon = self.opponents_weapon({label.object_name for label in labels})
        return {
            "time": now,
            "spawned": not last,
            "me": self.last,
            "enemies": [
                {
                    "id": label.object_id,
                    "position": vector(label, "position"),
                    "velocity": [TICS_A_SECOND * v for v in vector(label, "velocity")],
                    "weapon": weapon,
                }
                for label in labels
                if label.object_name == "DoomPlayer"
            ],
            "items": [
                {"kind": label.object_category, "position": vector(label, "position")}
                for label in labels
                if label.object_category in ("Weapon", "Health")
            ],
            # ViZDoom lists no sounds. Being hurt stands in, and has no direction.
            "noise": {"yaw": None} if healed < 0 else None,
            "picked": "Weapon" if armed else "Health" if healed > 0 else None,
            "fallen": [
                it.object_id for it in labels if it.object_name == "DeadDoomPlayer"
            ],
        }

    def opponents_weapon(self, on_screen: set[str]) -> str:
        """Guesses the weapon from its effects, since ViZDoom does not report it."""
        damage = sum(amount for _, amount in self.wounds)
        if damage >= STRONG_DAMAGE or on_screen & STRONG_MISSILES:
            return "Strong"
        return "Weak" if damage else "None"

    def counts(self) -> list[int]:
        """The bot's deaths, its frags, and the frags of each opponent."""
        server = self.game.get_server_state()
        seats = zip(server.players_frags, server.players_in_game, strict=True)
        frags = [int(count) for count, playing in seats if playing]
        return [int(self.read("DEATHCOUNT")), *frags]


class Backstage:
    """What only the scripted gatherer and its trace are told."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.owned: set[str] = set()
        self.last_pickup = ""
        self.back_at: dict[int, float] = {}

    def report(self, percept: Json) -> Json:
        me, now = percept["me"], percept["time"]
        if percept["spawned"]:
            self.owned.clear()

        def away(item: Any) -> float:
            return math.dist(place(item), me["position"])

        # Weapons stay where they are, and each can be taken once in a life.
        items = self.player.game.get_state().objects
        items = [it for it in items if it.category in ("Weapon", "Health")]
        items = [it for it in items if it.name not in self.owned]
        if taken := [it for it in items if it.category == percept["picked"]]:
            item = min(taken, key=away)
            self.last_pickup = item.name
            if item.category == "Weapon":
                self.owned.add(item.name)
            else:
                self.back_at[item.id] = now + ITEM_SECONDS
        if me["health"] >= FULL_HEALTH:
            items = [it for it in items if it.category == "Weapon"]
        # A pack stays on ViZDoom's list while it is gone. One that an opponent took
        # shows only when the player stands on it in vain.
        items = [it for it in items if self.back_at.get(it.id, 0) <= now]
        for item in items:
            if item.category == "Health" and away(item) < 2 * BODY_RADIUS:
                self.back_at[item.id] = now + ITEM_SECONDS / 2
        stock = [place(it) for it in items if it.name not in self.owned]
        weapon = f"slot {self.player.read('SELECTED_WEAPON'):.0f}"
        return {"stock": stock, "weapon": weapon, "last_pickup": self.last_pickup}


def place(item: Any) -> list[float]:
    return [item.position_x, item.position_y, item.position_z]


def vector(label: Any, name: str) -> list[float]:
    return [getattr(label, f"object_{name}_{axis}") for axis in "xyz"]


def play(game: Any, seconds: int, has_stock: bool, output: TextIO) -> None:
    def send(**line: Json) -> None:
        print(json.dumps(line), file=output, flush=True)

    state = game.get_state()
    send(level=level(state.sectors, state.objects))
    # Copying the walls and the things at each step would be slow.
    game.set_objects_info_enabled(has_stock)
    game.set_sectors_info_enabled(False)
    player = Player(game)
    backstage = Backstage(player)
    # Doom's bots join on top of whoever is there, and those deaths must not count.
    while player.time() < WARM_UP_SECONDS:
        player.act({"go": None, "face": None, "fire": False})
    over, before = player.time() + seconds, player.counts()
    for line in sys.stdin:
        player.act(json.loads(line))
        if player.time() >= over or game.is_episode_finished():
            counts = zip(player.counts(), before, strict=True)
            deaths, frags, *others = (now - then for now, then in counts)
            score = {"kills": frags, "deaths": deaths}
            send(end={"score": score, "best_opponent": max(others, default=0)})
            return
        percept = player.perceive()
        report = backstage.report(percept) if has_stock else None
        send(step={"percept": percept, "backstage": report})


def main() -> None:
    seed, seconds, opponents, stock = map(int, sys.argv[1:])
    # The engine chatters on standard output, and leaves files in the current folder.
    output = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    home = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        game = start(seed, opponents)
        try:
            play(game, seconds, bool(stock), output)
        except (KeyboardInterrupt, BrokenPipeError):
            pass
        finally:
            game.close()
            os.chdir(home)


if __name__ == "__main__":
    main()
