using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Townclock;

/// <summary>
/// A short game in the sample town. It stands in for an engine: a body takes as long over an order as the order expects.
/// Give it a server's URL, or the path of the binary to run as a child.
/// </summary>
sealed class Game
{
    const long Hour = 3600;
    // A real game would take this from its frame time.
    const long SecondsATick = 60;
    static readonly string[] NearThePlayer = { "brann", "ida", "tilda" };

    readonly Town town;
    readonly SortedDictionary<string, (long Sequence, long DoneAt)> orders = new SortedDictionary<string, (long, long)>();

    Game(Town town) => this.town = town;

    static async Task<int> Main(string[] arguments)
    {
        var target = arguments.FirstOrDefault() ?? "http://127.0.0.1:50051";
        var folder = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()));
        using var child = target.Contains("://") ? null : new ChildServer(target, "--demo", Path.Combine(folder.FullName, "town.db"));
        var token = child?.Token ?? Environment.GetEnvironmentVariable("TOWNCLOCK_TOKEN");
        using var server = new Connection(() => child?.Address() ?? new Uri(target), token);
        server.Warn = Console.Error.WriteLine;
        try
        {
            await new Game(new Town(server, "csharp-example")).Play();
            return 0;
        }
        catch (Exception error) when (error is RefusedException or TimeoutException or InvalidDataException)
        {
            Console.Error.WriteLine($"error: {error.Message}");
            return 1;
        }
        finally
        {
            child?.Dispose();
            folder.Delete(recursive: true);
        }
    }

    static void Say(long time, string text) => Console.WriteLine($"{time / Hour % 24:00}:{time / 60 % 60:00} {text}");

    static Json Npc(string id) => new Json { ["npcId"] = id };

    void Obey(Json command)
    {
        var (npc, sequence, time) = (command["npcId"].Text, command["sequence"].Integer, command["time"].Integer);
        if (command.Has("place"))
        {
            orders.Remove(npc);
            Say(time, $"{npc} appears at {command["place"]["locationId"].Text}");
        }
        else if (command.Has("navigate"))
        {
            orders[npc] = (sequence, command["navigate"]["trip"]["stops"].Entries.Last()["time"].Integer);
            Say(time, $"{npc} walks to {command["navigate"]["locationId"].Text}");
        }
        else if (command.Has("perform") && !command["perform"]["holds"].Flag)
        {
            orders[npc] = (sequence, time + command["perform"]["expectedSeconds"].Integer);
        }
        else if (command.Has("beginActivity"))
        {
            Say(time, $"{npc} begins to {command["beginActivity"]["block"]["activity"].Text}");
        }
        else if (command.Has("cancel"))
        {
            orders.Remove(npc);
        }
    }

    async Task PlayUntil(long time)
    {
        while (town.Now < time)
        {
            var now = Math.Min(town.Now + SecondsATick, time);
            foreach (var (npc, order) in orders.Where(it => it.Value.DoneAt <= now).ToList())
            {
                orders.Remove(npc);
                town.Tell("report", new Json { ["npcId"] = npc, ["sequence"] = order.Sequence });
            }
            (await town.Advance(now)).ForEach(Obey);
        }
    }

    void EmbodyThoseNear()
    {
        orders.Clear();
        foreach (var npc in NearThePlayer) town.Tell("embody", Npc(npc));
    }

    async Task Play()
    {
        await town.Start(time: 7 * Hour, seed: 1);
        EmbodyThoseNear();
        await PlayUntil(9 * Hour);

        Say(town.Now, "the player takes the anvil from brann");
        var anvil = new Json { ["playerId"] = "player", ["itemId"] = "anvil", ["slot"] = 1 };
        town.Tell("claimSlot", anvil);
        await PlayUntil(10 * Hour);
        town.Tell("freeSlot", anvil);
        await PlayUntil(11 * Hour);

        var save = await town.Save();
        Say(town.Now, "saved");
        town.Tell("suspend", Npc("brann"));
        await PlayUntil(11 * Hour + 300);
        Say(town.Now, "brann loses a fight");
        town.Tell("despawn", Npc("brann"));
        await PlayUntil(12 * Hour);

        Say(town.Now, "the player sleeps for 8 hours");
        (await town.Advance(20 * Hour, skip: true)).ForEach(Obey);

        var changes = await town.Load(save);
        Say(town.Now, $"loaded, with {changes.Count} changes of content");
        EmbodyThoseNear();
        await PlayUntil(13 * Hour);
        Say(town.Now, $"the end, in state {(await town.Call("GetWorld", new Json()))["stateHash"].Text}");
    }
}
