using System;

namespace Townclock
{
    /// <summary>A call was refused or got no answer, or a pack cannot be opened.</summary>
    public sealed class TownclockException : Exception
    {
        internal const int Unavailable = 14;

        /// <summary>The gRPC code, such as 5 for NOT_FOUND.</summary>
        public int Code { get; }

        /// <summary>The stable name of the cause, such as STALE_EPOCH.</summary>
        public string Reason { get; }

        /// <summary>For an <see cref="ITownclock"/> of the game's own.</summary>
        public TownclockException(int code, string reason, string message) : base(message)
        {
            Code = code;
            Reason = reason;
        }

        /// <summary>Whether the call may have been carried out, so that only the same request may follow.</summary>
        internal bool IsInDoubt => Code == Unavailable || Reason == "NOT_TOWNCLOCK";

        /// <summary>From an encoded google.rpc.Status.</summary>
        internal static TownclockException FromStatus(byte[] bytes)
        {
            var status = new Status();
            status.MergeFrom(bytes);
            return new TownclockException(status.Code, status.Reason, status.Message);
        }

        sealed class Status : ProtoMessage
        {
            public int Code;
            public string Message = "", Reason = "";

            internal override void Read(int field, ProtoReader reader)
            {
                if (field == 1) Code = reader.ReadInt32();
                else if (field == 2) Message = reader.ReadString();
                else if (field == 3) ReadDetail(reader.ReadMessage(new TextAndBytes()));
                else reader.Skip();
            }

            void ReadDetail(TextAndBytes any)
            {
                if (!any.Text.EndsWith("/google.rpc.ErrorInfo", StringComparison.Ordinal)) return;
                var info = new TextAndBytes();
                info.MergeFrom(any.Bytes);
                Reason = info.Text;
            }
        }

        // The shape of both google.protobuf.Any and google.rpc.ErrorInfo.
        sealed class TextAndBytes : ProtoMessage
        {
            public string Text = "";
            public byte[] Bytes = Array.Empty<byte>();

            internal override void Read(int field, ProtoReader reader)
            {
                if (field == 1) Text = reader.ReadString();
                else if (field == 2) Bytes = reader.ReadBytes();
                else reader.Skip();
            }
        }
    }
}
