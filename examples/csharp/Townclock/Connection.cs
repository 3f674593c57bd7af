using System;
using System.Diagnostics;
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

        readonly HttpClient http = new HttpClient { Timeout = TimeSpan.FromSeconds(10) };
        readonly CancellationTokenSource closing = new CancellationTokenSource();
        readonly Func<Uri> address;

        /// <summary>Hears of retries and rejected inputs.</summary>
        public Action<string> Warn = _ => { };

        /// <param name="address">Asked before each try, since a child process may come back on another port.</param>
        public Connection(Func<Uri> address, string token = null)
        {
            this.address = address;
            if (!string.IsNullOrEmpty(token)) http.DefaultRequestHeaders.Authorization = new AuthenticationHeaderValue("Bearer", token);
        }

        /// <summary>Sends the very same request until it is answered. Its number or id makes that safe.</summary>
        /// <exception cref="TimeoutException">After a minute. The call may or may not have been carried out.</exception>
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
                    using var response = await http.PostAsync(url, content, closing.Token);
                    var text = await response.Content.ReadAsStringAsync();
                    if (response.IsSuccessStatusCode) return Json.Parse(text);
                    // 503 is UNAVAILABLE, and a proxy says the others when the server is away.
                    if ((int)response.StatusCode is not (502 or 503 or 504)) throw Refusal(Json.Parse(text));
                    trouble = text;
                }
                catch (Exception error) when (error is HttpRequestException or System.IO.IOException or TaskCanceledException)
                {
                    closing.Token.ThrowIfCancellationRequested();
                    trouble = error.Message;
                }
                if (waited.Elapsed > Patience) throw new TimeoutException($"{method} got no answer: {trouble}");
                Warn($"{method} got no answer; trying again");
                await Task.Delay(200, closing.Token);
            }
        }

        static RefusedException Refusal(Json status) => new RefusedException(
            status["details"].Entries.Select(detail => detail["reason"].Text).FirstOrDefault(reason => reason != ""),
            status["message"].Text);

        /// <summary>Also ends any call that is being retried.</summary>
        public void Dispose()
        {
            closing.Cancel();
            http.Dispose();
        }
    }
}
