using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Townclock;

/// <summary>What GameWorld does beyond the example, in the sample town.</summary>
static class GameWorldChecks
{
    const long Hour = 3600;

    public static async Task Run(ITownclock real)
    {
        var host = new Lossy { Real = real };
        var world = new GameWorld(host);
        var (rejected, timesLost) = (new List<string>(), 0);
        world.Rejected += (_, why) => rejected.Add(why);
        world.LostTouch += () => timesLost++;
        await world.StartAsync(0);
        await world.StartAsync(7 * Hour, ulong.MaxValue);

        // A reply is lost, and its commands come with the next call, once.
        world.Tell(new WorldInput { Embody = new NpcRef { NpcId = "brann" } });
        world.Tell(new WorldInput { Embody = new NpcRef { NpcId = "bränn" } });
        host.LosesTheNextReply = true;
        Require(await ReasonOf(() => world.AdvanceAsync(7 * Hour)) == "NO_ANSWER");
        Require((await world.AdvanceAsync(7 * Hour + 1)).Count(it => it.Place != null) == 1 && rejected.Single().Contains("bränn"));

        // More inputs than a request holds, and more commands than a reply does.
        for (var count = 0; count < 10_500; count++) world.Tell(new WorldInput { Resync = new Resync() });
        var block = $"{{'start': '08:00', 'end': '09:00', 'activity': 'idle', 'location': 'square', 'meta': {{'speech': '{new string('a', 500_000)}'}}}}";
        var crier = $"{{'schedules': [{{'id': 'cry', 'blocks': [{block}]}}], 'npcs': [{{'id': 'crier', 'schedule': 'cry', 'needs': []}}]}}";
        world.Tell(new WorldInput { EditWorld = new EditWorld { ContentJson = crier.Replace('\'', '"') } });
        world.Tell(new WorldInput { Subscribe = new Subscribe { Everyone = true } });
        var commands = await world.SkipAsync(12 * 24 * Hour);
        Require(host.Methods.Contains("ReadCommands") && commands.Last().Sequence - commands[0].Sequence == (ulong)commands.Count - 1);
        Require(world.Time == 12 * 24 * Hour && (await world.JumpAsync(Hour)).Any(it => it.Place != null));

        // Another game jumps, and what was told is still applied.
        await real.JumpAsync(new JumpRequest { WorldId = world.Id, Time = 2 * Hour });
        world.Tell(new WorldInput { SetFact = new SetFact { FactId = "weather", Value = "rain" } });
        Require((await world.AdvanceAsync(2 * Hour)).Any(it => it.Place != null) && timesLost == 1);
        var before = await real.GetWorldAsync(new GetWorldRequest { WorldId = world.Id });
        Require(before.Facts["weather"] == "rain" && before.World.Seed == ulong.MaxValue);

        // An input of no kind costs no other, and a later run of the game goes on with the world.
        world.Tell(new WorldInput());
        world.Tell(new WorldInput { Resync = new Resync() });
        Require((await world.AdvanceAsync(2 * Hour)).Any(it => it.Place != null) && rejected[1].Contains("no known kind"));
        world = new GameWorld(host);
        await world.ResumeAsync();
        Require(world.Time == 2 * Hour && (await world.AdvanceAsync(2 * Hour)).Any(it => it.Place != null));

        // A save of several chunks.
        var noise = new Random(1);
        for (var count = 0; count < 8; count++)
        {
            var bytes = new byte[400_000];
            noise.NextBytes(bytes);
            var npc = $"{{\"npcs\": [{{\"id\": \"n{count}\", \"needs\": [], \"meta\": {{\"noise\": \"{Convert.ToBase64String(bytes)}\"}}}}]}}";
            world.Tell(new WorldInput { EditWorld = new EditWorld { ContentJson = npc } });
            await world.AdvanceAsync(world.Time);
        }
        var save = await world.SaveAsync();
        await world.SkipAsync(9 * Hour);
        Require(await ReasonOf(() => world.LoadAsync(Array.Empty<byte>())) == "SAVE_INVALID" && world.Time == 9 * Hour);
        Require(save.Length > 2 << 20 && (await world.LoadAsync(save)).Count == 0 && world.Time == 2 * Hour);

        Require(await ReasonOf(() => Task.FromResult(new NativeHost(save))) == "PACK_UNREADABLE");
        using var nowhere = new RemoteHost(new Uri(Environment.GetEnvironmentVariable("CLOSED_URL"))) { Patience = TimeSpan.Zero };
        Require(await ReasonOf(() => new GameWorld(nowhere).StartAsync(0)) == "NO_ANSWER");
        Console.WriteLine("all hold");
    }

    static void Require(bool holds, [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new InvalidOperationException($"line {line} does not hold");
    }

    static async Task<string> ReasonOf(Func<Task> call)
    {
        try
        {
            await call();
            return null;
        }
        catch (TownclockException refusal)
        {
            return refusal.Reason;
        }
    }

    sealed class Lossy : ITownclock
    {
        public readonly HashSet<string> Methods = new HashSet<string>();
        public ITownclock Real;
        public bool LosesTheNextReply;

        public async Task<byte[]> CallAsync(string method, byte[] request, CancellationToken cancel = default)
        {
            Methods.Add(method.Split('/')[1]);
            var reply = await Real.CallAsync(method, request, cancel);
            if (!LosesTheNextReply) return reply;
            LosesTheNextReply = false;
            throw new TownclockException(14, "NO_ANSWER", "the reply was lost");
        }

        public void Dispose() => Real.Dispose();
    }
}
