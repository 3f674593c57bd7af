using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Townclock
{
    /// <summary>The server said no.</summary>
    public sealed class RefusedException : Exception
    {
        /// <summary>Stable, such as STALE_EPOCH.</summary>
        public readonly string Reason;

        public RefusedException(string reason, string message) : base($"{reason}: {message}") => Reason = reason;
    }

    /// <summary>Calls to a server, as JSON over HTTP/1.1.</summary>
    public sealed class Connection : IDisposable
    {
        static readonly TimeSpan Patience = TimeSpan.FromSeconds(60);
        const int QuotedCharacters = 200;

        // A proxy cannot reach this machine's loopback, and would be shown the token.
        readonly HttpClient loopback = new HttpClient(new HttpClientHandler { UseProxy = false });
        readonly HttpClient remote = new HttpClient();
        readonly CancellationTokenSource closing = new CancellationTokenSource();
        readonly Func<Uri> address;

        /// <summary>Hears of retries and rejected inputs.</summary>
        public Action<string> Warn = _ => { };

        /// <param name="address">Asked before each try, since a child process may come back on another port.</param>
        public Connection(Func<Uri> address, string token = null)
        {
            this.address = address;
            foreach (var http in new[] { loopback, remote })
            {
                http.Timeout = TimeSpan.FromSeconds(10);
                if (!string.IsNullOrEmpty(token)) http.DefaultRequestHeaders.Authorization = new AuthenticationHeaderValue("Bearer", token);
            }
        }

        /// <summary>Sends the very same request until it is answered. Its number or id makes that safe.</summary>
        /// <exception cref="TimeoutException">After a minute. The call may or may not have been carried out.</exception>
        /// <exception cref="InvalidDataException">Something else answered, such as a proxy. The same doubt holds.</exception>
        public async Task<Json> Call(string method, Json request, string service = "WorldService")
        {
            var (body, waited) = (request.ToString(), Stopwatch.StartNew());
            while (true)
            {
                string trouble;
                try
                {
                    using var content = new StringContent(body, Encoding.UTF8, "application/json");
                    var url = new Uri(address(), $"/townclock.v1.{service}/{method}");
                    var http = url.IsLoopback ? loopback : remote;
                    using var response = await http.PostAsync(url, content, closing.Token);
                    // ReadAsStringAsync would throw at an error page in a charset that it does not know.
                    var text = Encoding.UTF8.GetString(await response.Content.ReadAsByteArrayAsync());
                    // 503 is UNAVAILABLE, and a proxy says the others when the server is away.
                    if ((int)response.StatusCode is not (502 or 503 or 504)) return ReadReply(url, response, text);
                    trouble = Describe(url, response, text);
                }
                catch (Exception error) when (error is HttpRequestException or IOException or TaskCanceledException)
                {
                    closing.Token.ThrowIfCancellationRequested();
                    trouble = error.Message;
                }
                if (waited.Elapsed > Patience) throw new TimeoutException($"{method} got no answer: {trouble}");
                Warn($"{method} got no answer; trying again");
                await Task.Delay(200, closing.Token);
            }
        }

        static Json ReadReply(Uri url, HttpResponseMessage response, string text)
        {
            var reply = ObjectOrNull(text);
            if (reply != null && response.IsSuccessStatusCode) return reply;
            if (reply != null && reply.Has("code") && reply.Has("details")) throw Refusal(reply);
            // Not a RefusedException, after which a Town drops the inputs that it sent.
            throw new InvalidDataException($"the reply is not townclock's JSON: {Describe(url, response, text)}");
        }

        static Json ObjectOrNull(string text)
        {
            try
            {
                var json = Json.Parse(text);
                return json.IsObject ? json : null;
            }
            catch (FormatException)
            {
                return null;
            }
        }

        static string Describe(Uri url, HttpResponseMessage response, string text)
        {
            var start = string.Concat(text.Take(QuotedCharacters).Select(c => char.IsControl(c) ? ' ' : c));
            // Put together by hand to leave out any password.
            return $"HTTP {(int)response.StatusCode} from {url.Scheme}://{url.Authority}{url.AbsolutePath}, whose body starts \"{start}\"";
        }

        static RefusedException Refusal(Json status) => new RefusedException(
            status["details"].Entries.Select(detail => detail["reason"].Text).FirstOrDefault(reason => reason != ""),
            status["message"].Text);

        /// <summary>Also ends any call that is being retried.</summary>
        public void Dispose()
        {
            closing.Cancel();
            loopback.Dispose();
            remote.Dispose();
        }
    }
}
