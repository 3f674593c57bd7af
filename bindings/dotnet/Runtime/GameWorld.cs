using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;

namespace Townclock
{
    /// <summary>
    /// A game's side of one world: epochs, request numbers, pages of commands, and saves in chunks. Await one call before the
    /// next. <see cref="Tell"/> may be called meanwhile, from the same thread.
    /// </summary>
    public sealed class GameWorld
    {
        const int ChunkBytes = 2 << 20;
        const int MostInputs = 10_000;

        readonly ITownclock host;
        readonly List<WorldInput> inputs = new List<WorldInput>();
        List<WorldCommand> commands = new List<WorldCommand>();
        AdvanceRequest unanswered;
        ulong epoch, requestNumber;
        // So many of the first inputs were in a call that was refused, and go one by one.
        int suspects;

        /// <summary>For the requests that this class does not make.</summary>
        public string Id { get; }

        /// <summary>The world's clock, in game seconds since 00:00 on day 0.</summary>
        public long Time { get; private set; }

        /// <summary>An input named something that does not exist, or asked for something that cannot be. The text says what.</summary>
        public event Action<WorldInput, string> Rejected;

        /// <summary>A server has restored the world, or another game has loaded it. Tell it of your bodies and viewers again.</summary>
        public event Action LostTouch;

        /// <summary>Follow it with <see cref="StartAsync"/>, <see cref="ResumeAsync"/> or <see cref="LoadAsync"/>.</summary>
        public GameWorld(ITownclock host, string id = "game")
        {
            this.host = host;
            Id = id;
        }

        /// <summary>Begins a new game, in place of any world with this id.</summary>
        public async Task StartAsync(long time, ulong seed = 0)
        {
            try
            {
                await host.DeleteWorldAsync(new DeleteWorldRequest { WorldId = Id, RequestId = NewId() });
            }
            catch (TownclockException refusal) when (refusal.Reason == "WORLD_NOT_FOUND") { }
            Enter((await host.CreateWorldAsync(new CreateWorldRequest { WorldId = Id, Time = time, Seed = seed, RequestId = NewId() })).World);
            commands.Clear();
        }

        /// <summary>Goes on with the world that a server has under this id. The next advance places its bodies again.</summary>
        public async Task ResumeAsync()
        {
            Enter((await host.GetWorldAsync(new GetWorldRequest { WorldId = Id })).World);
            // Numbers must rise within an epoch, so they go on from above those of an earlier run.
            requestNumber = Math.Max(requestNumber, (ulong)DateTime.UtcNow.Ticks);
            Tell(new WorldInput { Resync = new Resync() });
        }

        /// <summary>It goes with the next advance.</summary>
        public void Tell(WorldInput input) => inputs.Add(input);

        /// <summary>Gives the commands to carry out, in order. After an exception, the next call goes on from where this one stopped.</summary>
        public async Task<List<WorldCommand>> AdvanceAsync(long toTime)
        {
            await RunAsync(toTime, skip: false);
            return TakeCommands();
        }

        /// <summary>For a player who sleeps: embodied NPCs are simulated meanwhile, and placed at the end.</summary>
        public async Task<List<WorldCommand>> SkipAsync(long toTime)
        {
            // What was told before the sleep must not wait for the morning.
            await RunAsync(Time, skip: false);
            await RunAsync(toTime, skip: true);
            return TakeCommands();
        }

        /// <summary>Sets the clock, earlier too, without living through the time.</summary>
        public async Task<List<WorldCommand>> JumpAsync(long time)
        {
            await RunAsync(Time, skip: false);
            var reply = await host.JumpAsync(new JumpRequest { WorldId = Id, Epoch = epoch, Time = time, RequestId = NewId() });
            Enter(reply.World);
            await ReadOnAsync(reply.Commands, reply.Cursor, reply.HasMore);
            return TakeCommands();
        }

        /// <summary>The world with all that it has been told, as bytes for the game's own save file.</summary>
        public async Task<byte[]> SaveAsync()
        {
            await RunAsync(Time, skip: false);
            using var save = new MemoryStream();
            var request = new SaveWorldRequest { WorldId = Id };
            do
            {
                var chunk = await host.SaveWorldAsync(request);
                save.Write(chunk.Data, 0, chunk.Data.Length);
                request.PageToken = chunk.NextPageToken;
            } while (request.PageToken.Length > 0);
            return save.ToArray();
        }

        /// <summary>Gives what a patch has changed since the save. Afterwards nobody is embodied, and there is no viewer.</summary>
        public async Task<List<SaveChange>> LoadAsync(byte[] save)
        {
            var toldBefore = inputs.Count;
            for (var request = new LoadWorldRequest { WorldId = Id, RequestId = NewId() }; ; request.Offset += ChunkBytes)
            {
                request.Data = new byte[Math.Min(ChunkBytes, save.Length - request.Offset)];
                Array.Copy(save, request.Offset, request.Data, 0, request.Data.Length);
                request.HasMore = request.Offset + ChunkBytes < save.Length;
                var reply = await host.LoadWorldAsync(request);
                if (request.HasMore) continue;
                Enter(reply.World);
                inputs.RemoveRange(0, toldBefore);
                inputs.RemoveAll(input => input.Report != null);
                commands.Clear();
                return reply.Changes;
            }
        }

        static string NewId() => Guid.NewGuid().ToString();

        void Enter(World world)
        {
            epoch = world.Epoch;
            Time = world.Time;
            unanswered = null;
            suspects = 0;
        }

        List<WorldCommand> TakeCommands()
        {
            var taken = commands;
            commands = new List<WorldCommand>();
            return taken;
        }

        // What is told meanwhile waits for the next call, or a busy game would never get its commands.
        async Task RunAsync(long toTime, bool skip)
        {
            for (var isDone = false; !isDone;)
            {
                var isATrial = suspects > 0;
                var hasAll = unanswered == null && !isATrial && inputs.Count <= MostInputs;
                if (unanswered == null)
                {
                    unanswered = new AdvanceRequest { WorldId = Id, Epoch = epoch, RequestNumber = ++requestNumber, Skip = skip };
                    unanswered.ToTime = isATrial ? Math.Min(toTime, Math.Max(Time, inputs[0].At)) : toTime;
                    unanswered.Inputs.AddRange(inputs.Take(isATrial ? 1 : MostInputs));
                    inputs.RemoveRange(0, unanswered.Inputs.Count);
                    if (isATrial) suspects--;
                }
                isDone = await SendAsync(unanswered, isATrial) && hasAll && Time >= toTime;
            }
        }

        // False if it was refused for something that the next request avoids.
        async Task<bool> SendAsync(AdvanceRequest request, bool isATrial)
        {
            AdvanceResponse reply;
            try
            {
                reply = await host.AdvanceAsync(request);
                await ReadOnAsync(reply.Commands, reply.Cursor, reply.HasMore);
            }
            catch (TownclockException refusal) when (!refusal.IsInDoubt)
            {
                unanswered = null;
                // One faulty input has its whole call refused, as INVALID_ARGUMENT, RESOURCE_EXHAUSTED or OUT_OF_RANGE.
                var blamesAnInput = refusal.Code is 3 or 8 or 11 && request.Inputs.Count > 0;
                if (blamesAnInput && isATrial) Rejected?.Invoke(request.Inputs[0], refusal.Message);
                else if (refusal.Reason != "RESYNC_REQUIRED") inputs.InsertRange(0, request.Inputs);
                if (blamesAnInput && !isATrial) suspects = request.Inputs.Count;
                if (blamesAnInput) return false;
                if (refusal.Reason is not ("STALE_EPOCH" or "RESYNC_REQUIRED")) throw;
                Enter((await host.GetWorldAsync(new GetWorldRequest { WorldId = Id })).World);
                inputs.RemoveAll(input => input.Report != null);
                LostTouch?.Invoke();
                Tell(new WorldInput { Resync = new Resync() });
                return false;
            }
            unanswered = null;
            Time = reply.ReachedTime;
            inputs.InsertRange(0, request.Inputs.Where((_, index) => reply.Results[index].Outcome == InputOutcome.NotReached));
            for (var index = 0; index < reply.Results.Count; index++)
            {
                if (reply.Results[index].Outcome == InputOutcome.Rejected) Rejected?.Invoke(request.Inputs[index], reply.Results[index].Reason);
            }
            return true;
        }

        // They are kept only once all have come, since a repeat of the call gives them again.
        async Task ReadOnAsync(List<WorldCommand> first, CommandCursor cursor, bool hasMore)
        {
            while (hasMore)
            {
                var page = await host.ReadCommandsAsync(new ReadCommandsRequest { WorldId = Id, Cursor = cursor });
                first.AddRange(page.Commands);
                (cursor, hasMore) = (page.Cursor, page.HasMore);
            }
            commands.AddRange(first);
        }
    }
}
