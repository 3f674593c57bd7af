using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;

namespace Townclock
{
    /// <summary>
    /// A game's side of one world: numbering, epochs and saves. Await one call before the next.
    /// <see cref="Tell"/> may be called at any time, from the same thread.
    /// </summary>
    public sealed class Town
    {
        const int ChunkBytes = 2 * 1024 * 1024;
        const int MostInputs = 10_000;

        readonly Connection server;
        readonly string worldId;
        readonly List<Json> inputs = new List<Json>();
        readonly List<string> embodied = new List<string>();
        readonly List<Json> commands = new List<Json>();
        long epoch, requestNumber;
        Json unanswered;

        /// <summary>In game seconds.</summary>
        public long Now { get; private set; }

        public Town(Connection server, string worldId) => (this.server, this.worldId) = (server, worldId);

        public Task<Json> Call(string method, Json request)
        {
            request["worldId"] = worldId;
            return server.Call(method, request);
        }

        static string NewId() => Guid.NewGuid().ToString();

        /// <summary>Begins a new game, in place of any world with this id.</summary>
        public async Task Start(long time, long seed)
        {
            try
            {
                await Call("DeleteWorld", new Json { ["requestId"] = NewId() });
            }
            catch (RefusedException refusal) when (refusal.Reason == "WORLD_NOT_FOUND") { }
            Enter(await Call("CreateWorld", new Json { ["time"] = time, ["seed"] = seed, ["requestId"] = NewId() }));
        }

        void Enter(Json reply)
        {
            (epoch, Now) = (reply["world"]["epoch"].Integer, reply["world"]["time"].Integer);
            inputs.Clear();
            embodied.Clear();
            commands.Clear();
            unanswered = null;
        }

        /// <summary>One input, such as "embody" with an "npcId". It goes with the next <see cref="Advance"/>.</summary>
        public void Tell(string kind, Json fields)
        {
            inputs.Add(new Json { [kind] = fields });
            if (kind is "embody" or "release" or "despawn") embodied.Remove(fields["npcId"].Text);
            if (kind == "embody") embodied.Add(fields["npcId"].Text);
        }

        /// <summary>Gives the commands to carry out, in order. After a timeout, the next call goes on from where this one stopped.</summary>
        public async Task<List<Json>> Advance(long toTime, bool skip = false)
        {
            // An input applies at the end of its call, and what was told before a sleep must not wait for the morning.
            foreach (var goal in skip ? new[] { Now, toTime } : new[] { toTime })
            {
                // What is told meanwhile waits for the next call, or a busy game would never get its commands.
                var isFinished = false;
                while (!isFinished) isFinished = await AdvanceOnce(goal, skip) && Now >= goal;
            }
            var given = commands.ToList();
            commands.Clear();
            return given;
        }

        // False if some of what had been told has yet to be sent.
        async Task<bool> AdvanceOnce(long toTime, bool skip)
        {
            var hasEverything = unanswered == null && inputs.Count <= MostInputs;
            if (unanswered == null)
            {
                unanswered = new Json
                {
                    ["epoch"] = epoch,
                    ["requestNumber"] = ++requestNumber,
                    ["toTime"] = toTime,
                    ["inputs"] = Json.List(inputs.Take(MostInputs)),
                    ["skip"] = skip,
                };
                inputs.RemoveRange(0, Math.Min(inputs.Count, MostInputs));
            }
            var sent = unanswered["inputs"].Entries;
            Json reply;
            try
            {
                reply = await Call("Advance", unanswered);
                commands.AddRange(await AllCommandsOf(reply));
            }
            catch (RefusedException refusal)
            {
                // A malformed request would be refused for ever, so its inputs are dropped.
                unanswered = null;
                if (refusal.Reason is not ("STALE_EPOCH" or "RESYNC_REQUIRED")) throw;
                if (refusal.Reason == "STALE_EPOCH") inputs.InsertRange(0, sent);
                await Resync();
                return false;
            }
            (unanswered, Now) = (null, reply["reachedTime"].Integer);
            var results = reply["results"].Entries;
            inputs.InsertRange(0, sent.Where((_, index) => results[index]["outcome"].Text == "INPUT_OUTCOME_NOT_REACHED"));
            foreach (var result in results.Where(it => it["outcome"].Text == "INPUT_OUTCOME_REJECTED"))
            {
                server.Warn($"an input was rejected: {result["reason"].Text}");
            }
            return hasEverything;
        }

        async Task<List<Json>> AllCommandsOf(Json page)
        {
            var all = page["commands"].Entries.ToList();
            while (page["hasMore"].Flag)
            {
                page = await Call("ReadCommands", new Json { ["cursor"] = page["cursor"] });
                all.AddRange(page["commands"].Entries);
            }
            return all;
        }

        // After a restore or an upgrade of the server, whose world may not know our latest bodies.
        async Task Resync()
        {
            epoch = (await Call("GetWorld", new Json()))["world"]["epoch"].Integer;
            inputs.RemoveAll(input => input.Has("report"));
            foreach (var npc in embodied.ToList()) Tell("embody", new Json { ["npcId"] = npc });
            Tell("resync", new Json());
        }

        /// <summary>Call it just after <see cref="Advance"/>, so that every input is in it.</summary>
        public async Task<byte[]> Save()
        {
            var (data, token) = (new MemoryStream(), "");
            while (true)
            {
                try
                {
                    var chunk = await Call("SaveWorld", new Json { ["pageToken"] = token });
                    if (token == "" && chunk["time"].Integer < Now)
                    {
                        // A crash forgot calls in which nothing happened. Or it was restored, and the next Advance will resync.
                        await Call("Advance", new Json { ["toTime"] = Now });
                        continue;
                    }
                    var bytes = Convert.FromBase64String(chunk["data"].Text);
                    data.Write(bytes, 0, bytes.Length);
                    token = chunk["nextPageToken"].Text;
                    if (token == "") return data.ToArray();
                }
                catch (RefusedException refusal) when (refusal.Reason == "TRANSFER_EXPIRED")
                {
                    (data, token) = (new MemoryStream(), "");
                }
            }
        }

        /// <summary>Gives what a content patch has changed since. Nobody is embodied afterwards.</summary>
        public async Task<IReadOnlyList<Json>> Load(byte[] data)
        {
            var (requestId, offset) = (NewId(), 0);
            while (true)
            {
                var end = Math.Min(offset + ChunkBytes, data.Length);
                try
                {
                    var reply = await Call("LoadWorld", new Json
                    {
                        ["requestId"] = requestId,
                        ["data"] = Convert.ToBase64String(data, offset, end - offset),
                        ["offset"] = offset,
                        ["hasMore"] = end < data.Length,
                    });
                    offset = end;
                    if (end < data.Length) continue;
                    Enter(reply);
                    return reply["changes"].Entries;
                }
                catch (RefusedException refusal) when (refusal.Reason == "TRANSFER_EXPIRED")
                {
                    offset = 0;
                }
            }
        }
    }
}
