"""Three days of a game in the sample town, which make every call, and send every kind of input."""

import json
import random

HOUR = 3600
HUT = {
    "locations": [{"id": "hütte", "position": [13.7, -21.1]}],
    "links": [{"from": "square", "to": "hütte", "points": [[3.3, -9.9]]}],
    "items": [{"id": "cot", "location": "hütte", "tags": ["Bed"], "seats": 1}],
    "npcs": [{"id": "Zoë 鍛 😀", "schedule": "smith", "home": "hütte", "work": "forge", "meta": {"line": '"\\\n'}}],
}
STOOL = {"id": "stool_9", "location": "tavern", "tags": ["Seat"], "seats": 1}
# By turn. A turn is ten game minutes.
INPUTS = {
    0: [{"subscribe": {"everyone": True, "stations": True}}, {"embody": {"npcId": "brann"}}],
    9: [{"setFact": {"factId": "weather", "value": "rain", "until": 11 * HOUR}}, {"embody": {"npcId": "nobody"}}],
    20: [{"hold": {"npcId": "brann", "faceObjectId": "player"}}, {"addItem": {"itemJson": json.dumps(STOOL)}}],
    22: [{"unhold": {"npcId": "brann"}}, {"claimSlot": {"playerId": "p", "itemId": "stool_9"}}],
    30: [
        {"editWorld": {"contentJson": json.dumps(HUT)}},
        {"setPlaces": {"npcId": "ida", "places": {"home": "hütte", "work": "forge"}}},
    ],
    40: [{"interrupt": {"interruptId": "fire", "npcIds": ["tilda"], "locationIds": ["forge"], "gait": "sprint"}}],
    43: [{"endInterrupt": {"interruptId": "fire"}}, {"setNeed": {"npcId": "brann", "needId": "hunger", "level": 3.5}}],
    50: [{"suspend": {"npcId": "hobb"}}, {"despawn": {"npcId": "nell"}}, {"resetPatrol": {"npcId": "gerrit"}}],
    55: [{"moved": {"npcId": "hobb", "mapPosition": {"x": 20.25, "y": -5}}}, {"resume": {"npcId": "hobb"}}],
    60: [{"spawn": {"npcId": "nell"}}, {"freeSlot": {"playerId": "p"}}, {"removeItem": {"itemId": "stool_9"}}],
    70: [{"assignSchedule": {"npcId": "ida", "scheduleId": "smith", "until": 30 * HOUR}}, {"resync": {}}],
    80: [{"setTimeScale": {"timeScale": 33.3}}, {"removeObject": {"objectId": "player"}}],
    90: [{"release": {"npcId": "brann"}}, {"removeViewer": {"viewerId": "me"}}, {"dropClient": {"clientId": "east"}}],
}


class Game:
    def __init__(self, call):
        self.send, self.calls = call, []
        self.dice, self.reports = random.Random(1), []

    def call(self, method, **request):
        reply = self.send(method, request)
        self.calls.append((method, request, reply))
        return reply

    def enter(self, reply):
        self.epoch, self.time = reply["world"]["epoch"], int(reply["world"]["time"])

    def turn(self, number, seconds=600, **more):
        self.time += seconds
        point = {"x": self.dice.uniform(-40, 40), "y": self.dice.uniform(-40, 40)}
        look = [{"setViewer": {"viewerId": "me", "mapPosition": point, "radius": 45}}] if number % 7 == 0 else []
        look += [{"moved": {"objectId": "player", "mapPosition": point}}] if number % 11 == 0 else []
        inputs, self.reports = self.reports + INPUTS.get(number, []) + look, []
        request = {"worldId": "w", "epoch": self.epoch, "requestNumber": number + 1, "toTime": self.time, **more}
        for command in self.call("Advance", **request, inputs=inputs).get("commands", []):
            if "navigate" in command or ("perform" in command and "holds" not in command["perform"]):
                failed = self.dice.random() < 0.05
                self.reports.append(
                    {"report": {"npcId": command["npcId"], "sequence": command["sequence"], "failed": failed}}
                )
        if number % 20 == 0:
            self.call("GetWorld", worldId="w")

    def look_around(self):
        self.call("GetNpc", worldId="w", npcId="brann", explain=True)
        self.call("Forecast", worldId="w", npcIds=["brann", "yeva"], endTime=self.time + 20 * HOUR)
        self.call("ReadCommands", worldId="w", cursor={"epoch": self.epoch}, pageSize=20)
        self.call("ListWorlds")
        for method in ("ListNpcs", "ListPositions", "ListLocations", "ListClaims"):
            token = self.call(method, worldId="w", pageSize=3).get("nextPageToken", "")
            self.call(method, worldId="w", pageToken=token)

    def ask_without_a_world(self):
        noon = {
            "npcId": "brann",
            "time": 12 * HOUR,
            "currentLocationId": "tavern",
            "issueCommand": True,
            "explain": True,
        }
        self.call("ResolveActivity", **noon)
        self.call("ResolveActivity", scheduleJson='{"id": "s", "blocks": [{"start": "8", "activity": "wrok"}]}')
        self.call("BatchResolveActivity", requests=[noon, {"npcId": "nobody"}, {"npcId": "yeva", "time": -HOUR}])
        self.call("GetTimeline", npcId="yeva", endTime=48 * HOUR, seed="18446744073709551615")
        seek = {"target": {"x": 6, "y": 8}, "stopRadius": 0}
        self.call("Steer", frames=[{"seconds": 0.1, "seek": seek}, {"seconds": 0.1, "patrol": {"loop": False}}])

    def be_refused(self):
        self.call("Advance", worldId="x")
        self.call("Advance", worldId="w", epoch=self.epoch, requestNumber=1)
        self.call("CreateWorld", worldId="w")
        self.call("CreateWorld", worldId="x", pinnedRevision=9)
        self.call("GetNpc", worldId="w", npcId="bran")
        self.call("ListNpcs", worldId="w", pageSize=-1)
        self.call("LoadWorld", worldId="w", data="AAAA")

    def save_and_load(self):
        """In chunks, with a night's sleep between."""
        chunks = [self.call("SaveWorld", worldId="w", pageSize=900)]
        while "nextPageToken" in chunks[-1]:
            chunks.append(self.call("SaveWorld", worldId="w", pageSize=900, pageToken=chunks[-1]["nextPageToken"]))
        self.turn(199, 8 * HOUR, skip=True)
        for index, chunk in enumerate(chunks):
            rest = {"offset": 900 * index, "hasMore": "nextPageToken" in chunk, "requestId": "load"}
            for _ in range(2):
                reply = self.call("LoadWorld", worldId="w", data=chunk["data"], **rest)
        self.call("Advance", worldId="w", epoch=self.epoch)
        self.enter(reply)

    def play(self):
        self.ask_without_a_world()
        self.enter(self.call("CreateWorld", worldId="w", time=6 * HOUR, seed=7, requestId="create"))
        self.call("Advance", worldId="w", clientId="east", inputs=[{"embody": {"npcId": "ida"}}])
        for number in range(170):
            self.turn(number)
        self.call(self.calls[-1][0], **self.calls[-1][1])
        self.look_around()
        self.be_refused()
        self.save_and_load()
        for number in range(200, 400):
            self.turn(number)
        self.enter(self.call("Jump", worldId="w", time=-5 * HOUR, requestId="jump"))
        self.look_around()
        self.call("SaveWorld", worldId="w")
        self.call("GetWorld", worldId="w")
        self.call("DeleteWorld", worldId="w", epoch=self.epoch)
        return self.calls
