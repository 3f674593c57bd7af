// Answers each line "METHOD REQUEST" with "CODE REPLY", both protobuf in hexadecimal, by way of the typed method and classes.
using System;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Townclock;

static class Calls
{
    static async Task Main(string[] arguments)
    {
        using ITownclock host = arguments[0].Contains("://") ? new RemoteHost(new Uri(arguments[0])) : new NativeHost(File.ReadAllBytes(arguments[0]));
        if (arguments.Length > 1)
        {
            await GameWorldChecks.Run(host);
            return;
        }
        for (string line; (line = Console.ReadLine()) != null;)
        {
            var words = line.Split(' ');
            var method = typeof(TownclockCalls).GetMethod(words[0].Split('/')[1] + "Async");
            var request = (ProtoMessage)Activator.CreateInstance(method.GetParameters()[1].ParameterType);
            request.MergeFrom(Enumerable.Range(0, words[1].Length / 2).Select(at => Convert.ToByte(words[1].Substring(2 * at, 2), 16)).ToArray());
            try
            {
                var call = (Task)method.Invoke(null, new object[] { host, request, CancellationToken.None });
                await call;
                var reply = (ProtoMessage)call.GetType().GetProperty("Result").GetValue(call);
                Console.WriteLine("0 " + BitConverter.ToString(reply.ToBytes()).Replace("-", ""));
            }
            catch (TownclockException refusal)
            {
                Console.WriteLine($"{refusal.Code} {refusal.Reason}");
            }
        }
    }
}
