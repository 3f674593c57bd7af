// A morning of the sample town's smith. Its argument is a pack from `townclock build --demo`, or the URL of a server.
using System;
using System.IO;
using Townclock;

const long Hour = 3600;
using ITownclock host = args[0].Contains("://") ? new RemoteHost(new Uri(args[0])) : new NativeHost(File.ReadAllBytes(args[0]));
var world = new GameWorld(host);
world.Rejected += (_, why) => Console.Error.WriteLine(why);
await world.StartAsync(time: 11 * Hour);
world.Tell(new WorldInput { Embody = new NpcRef { NpcId = "brann" } });

for (var time = 11 * Hour; time <= 13 * Hour; time += 60)
{
    foreach (var command in await world.AdvanceAsync(time))
    {
        if (command.Navigate is { } journey) Console.WriteLine($"{command.NpcId} walks to {journey.LocationId}");
        if (command.BeginActivity is { } activity) Console.WriteLine($"{command.NpcId} begins to {activity.Block.Activity}");
        // A game reports an order once the walk or the animation is over.
        if (command.Navigate != null || command.Perform is { Holds: false })
        {
            world.Tell(new WorldInput { Report = new Report { NpcId = command.NpcId, Sequence = command.Sequence } });
        }
    }
}

var save = await world.SaveAsync();
await world.SkipAsync(30 * Hour);
await world.LoadAsync(save);
Console.WriteLine($"loaded at {world.Time / Hour}:00");
