using System;
using System.IO;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Threading;
using System.Threading.Tasks;

namespace Townclock
{
    /// <summary>
    /// Calls a server over HTTP/1.1. While that is away, it sends the very same request again, which a request's number or id
    /// makes safe.
    /// </summary>
    public sealed class RemoteHost : ITownclock
    {
        readonly Uri address;
        readonly HttpClient http;
        readonly CancellationTokenSource closing = new CancellationTokenSource();

        /// <summary>How long a call is tried, before it throws with the reason NO_ANSWER. It may then have been carried out.</summary>
        public TimeSpan Patience { get; set; } = TimeSpan.FromMinutes(1);

        /// <param name="address">Such as http://127.0.0.1:50051.</param>
        /// <param name="token">For a server that asks for one.</param>
        public RemoteHost(Uri address, string token = null)
        {
            this.address = new Uri(address.GetLeftPart(UriPartial.Path).TrimEnd('/') + "/");
            // A proxy cannot reach this machine's loopback, and would be shown the token.
            http = new HttpClient(new HttpClientHandler { UseProxy = !address.IsLoopback }) { Timeout = TimeSpan.FromSeconds(10) };
            if (!string.IsNullOrEmpty(token)) http.DefaultRequestHeaders.Authorization = new AuthenticationHeaderValue("Bearer", token);
        }

        /// <inheritdoc/>
        public async Task<byte[]> CallAsync(string method, byte[] request, CancellationToken cancel = default)
        {
            using var either = CancellationTokenSource.CreateLinkedTokenSource(cancel, closing.Token);
            for (var giveUpAt = DateTime.UtcNow + Patience; ; await Task.Delay(200, either.Token).ConfigureAwait(false))
            {
                try
                {
                    using var content = GrpcWeb.Request(request);
                    using var response = await http.PostAsync(new Uri(address, method), content, either.Token).ConfigureAwait(false);
                    return GrpcWeb.Reply(response, await response.Content.ReadAsByteArrayAsync().ConfigureAwait(false));
                }
                catch (TownclockException refusal) when (refusal.Code == TownclockException.Unavailable && DateTime.UtcNow < giveUpAt) { }
                catch (Exception error) when (error is HttpRequestException or IOException or OperationCanceledException)
                {
                    either.Token.ThrowIfCancellationRequested();
                    if (DateTime.UtcNow < giveUpAt) continue;
                    throw new TownclockException(TownclockException.Unavailable, "NO_ANSWER", $"{address.Authority} does not answer: {error.Message}");
                }
            }
        }

        /// <summary>Also cancels any call under way. The server keeps its worlds.</summary>
        public void Dispose()
        {
            closing.Cancel();
            http.Dispose();
        }
    }
}
