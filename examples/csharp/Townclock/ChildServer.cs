using System;
using System.Diagnostics;

namespace Townclock
{
    /// <summary>
    /// The binary, shipped with the game and run as its child. It is started again if it dies.
    /// In Unity it needs the Mono scripting backend, since IL2CPP lacks <see cref="Process"/>.
    /// </summary>
    public sealed class ChildServer : IDisposable
    {
        const string Ready = "listening on ";

        readonly ProcessStartInfo start;
        Process process;
        Uri address;

        /// <summary>Give it to the <see cref="Connection"/>. It keeps other programs of this machine out.</summary>
        public readonly string Token = Guid.NewGuid().ToString("N");

        /// <param name="content">Such as <c>--seeds "FOLDER"</c>.</param>
        /// <param name="database">A file in which the world outlives a crash of the child.</param>
        public ChildServer(string binary, string content, string database)
        {
            var ourId = Process.GetCurrentProcess().Id;
            start = new ProcessStartInfo(binary, $"serve {content} --db \"{database}\" --listen 127.0.0.1:0 --exit-with-pid {ourId} --log warn")
            {
                UseShellExecute = false,
                CreateNoWindow = true,
                RedirectStandardOutput = true,
            };
            start.EnvironmentVariables["TOWNCLOCK_TOKENS"] = "play " + Token;
        }

        /// <summary>Waits for the server to be ready, if it has to be started.</summary>
        public Uri Address()
        {
            if (process != null && !process.HasExited) return address;
            process?.Dispose();
            process = Process.Start(start);
            var line = process.StandardOutput.ReadLine();
            if (line == null || !line.StartsWith(Ready, StringComparison.Ordinal))
            {
                throw new InvalidOperationException("townclock did not start; its standard error says why");
            }
            return address = new Uri("http://" + line.Substring(Ready.Length));
        }

        /// <summary>For a game that goes on without it, as Unity's editor does. Nothing acknowledged is lost.</summary>
        public void Dispose()
        {
            if (process == null || process.HasExited) return;
            process.Kill();
            process.WaitForExit();
        }
    }
}
