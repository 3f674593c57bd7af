using System.Threading;
using System.Threading.Tasks;

namespace Townclock
{
    /// <summary>A message of proto/. Of the members of a oneof, which are null until they are set, set only one.</summary>
    public abstract class ProtoMessage
    {
        internal ProtoMessage() { }

        /// <summary>It as protobuf.</summary>
        public byte[] ToBytes()
        {
            var writer = new ProtoWriter();
            Write(writer);
            return writer.ToArray();
        }

        /// <summary>Takes in the fields of an encoded message, and skips those of a later release.</summary>
        /// <exception cref="System.FormatException">The bytes are no protobuf.</exception>
        public void MergeFrom(byte[] bytes) => new ProtoReader(bytes).ReadFields(this, bytes.Length);

        internal virtual void Write(ProtoWriter writer) { }

        internal abstract void Read(int field, ProtoReader reader);

        // The reply is handed in, since `new T()` would be reflection.
        internal static async Task<T> CallAsync<T>(ITownclock host, string method, ProtoMessage request, T reply, CancellationToken cancel)
            where T : ProtoMessage
        {
            reply.MergeFrom(await host.CallAsync(method, request.ToBytes(), cancel).ConfigureAwait(false));
            return reply;
        }
    }
}
