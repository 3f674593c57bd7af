using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;

namespace Townclock
{
    /// <summary>One call in gRPC-Web. A frame is a byte of flags, a length, and a message or the trailers.</summary>
    static class GrpcWeb
    {
        const int FrameHeader = 5;
        const byte IsTrailers = 0x80;

        public static HttpContent Request(byte[] message)
        {
            var frame = new byte[FrameHeader + message.Length];
            BitConverter.GetBytes(IPAddress.HostToNetworkOrder(message.Length)).CopyTo(frame, 1);
            message.CopyTo(frame, FrameHeader);
            return new ByteArrayContent(frame) { Headers = { ContentType = new MediaTypeHeaderValue("application/grpc-web+proto") } };
        }

        public static byte[] Reply(HttpResponseMessage response, byte[] body)
        {
            if (response.Content.Headers.ContentType?.MediaType?.StartsWith("application/grpc", StringComparison.Ordinal) != true)
            {
                var what = $"HTTP {(int)response.StatusCode}: {Encoding.UTF8.GetString(body, 0, Math.Min(body.Length, 300))}";
                // A proxy says these while the server is away.
                if ((int)response.StatusCode is 502 or 503 or 504) throw new HttpRequestException(what);
                throw new TownclockException(2, "NOT_TOWNCLOCK", $"the answer is not gRPC-Web, but {what}");
            }
            // An error may have its trailers among the headers.
            var trailers = response.Headers.ToDictionary(it => it.Key, it => it.Value.First(), StringComparer.OrdinalIgnoreCase);
            var message = ReadFrames(body, trailers);
            if (!trailers.TryGetValue("grpc-status", out var code)) throw new IOException("the reply is cut short");
            if (code == "0") return message;
            if (trailers.TryGetValue("grpc-status-details-bin", out var status))
            {
                throw TownclockException.FromStatus(Convert.FromBase64String(status.PadRight((status.Length + 3) / 4 * 4, '=')));
            }
            trailers.TryGetValue("grpc-message", out var words);
            throw new TownclockException(int.TryParse(code, out var number) ? number : 2, "", Uri.UnescapeDataString(words ?? $"gRPC code {code}"));
        }

        static byte[] ReadFrames(byte[] body, Dictionary<string, string> trailers)
        {
            var message = Array.Empty<byte>();
            for (int at = 0, length; body.Length - at >= FrameHeader; at += FrameHeader + length)
            {
                length = IPAddress.NetworkToHostOrder(BitConverter.ToInt32(body, at + 1));
                if (length < 0 || length > body.Length - at - FrameHeader) break;
                if (body[at] != IsTrailers)
                {
                    message = new byte[length];
                    Array.Copy(body, at + FrameHeader, message, 0, length);
                    continue;
                }
                foreach (var line in Encoding.UTF8.GetString(body, at + FrameHeader, length).Split('\n'))
                {
                    var colon = line.IndexOf(':');
                    if (colon > 0) trailers[line.Substring(0, colon)] = line.Substring(colon + 1).Trim();
                }
            }
            return message;
        }
    }
}
