using System;
using System.Collections.Generic;
using System.Text;

namespace Townclock
{
    /// <summary>Protobuf's encoding, which Unity has no library for. Every platform of Unity's is little-endian.</summary>
    sealed class ProtoWriter
    {
        readonly List<byte> bytes = new List<byte>(128);

        public byte[] ToArray() => bytes.ToArray();

        public void WriteBool(int field, bool value) => WriteUint64(field, value ? 1UL : 0UL);
        public void WriteInt32(int field, int value) => WriteInt64(field, value);
        public void WriteInt64(int field, long value) => WriteUint64(field, unchecked((ulong)value));
        public void WriteSint32(int field, int value) => WriteUint64(field, unchecked((uint)((value << 1) ^ (value >> 31))));
        public void WriteUint32(int field, uint value) => WriteUint64(field, value);
        public void WriteDouble(int field, double value) => WriteFixed(field, WireType.Fixed64, BitConverter.GetBytes(value));
        public void WriteFloat(int field, float value) => WriteFixed(field, WireType.Fixed32, BitConverter.GetBytes(value));
        public void WriteString(int field, string value) => WriteBytes(field, Encoding.UTF8.GetBytes(value ?? ""));

        public void WriteUint64(int field, ulong value)
        {
            WriteKey(field, WireType.Varint);
            InsertVarint(bytes.Count, value);
        }

        public void WriteBytes(int field, byte[] value)
        {
            InsertVarint(Begin(field), (ulong)value.Length);
            bytes.AddRange(value);
        }

        public void WriteMessage(int field, ProtoMessage value)
        {
            var start = Begin(field);
            value?.Write(this);
            End(start);
        }

        /// <summary>Opens a field whose length is not known yet. <see cref="End"/> takes what this gives.</summary>
        public int Begin(int field)
        {
            WriteKey(field, WireType.Delimited);
            return bytes.Count;
        }

        public void End(int start) => InsertVarint(start, (ulong)(bytes.Count - start));

        void WriteFixed(int field, WireType type, byte[] value)
        {
            WriteKey(field, type);
            bytes.AddRange(value);
        }

        void WriteKey(int field, WireType type) => InsertVarint(bytes.Count, (ulong)field << 3 | (uint)type);

        void InsertVarint(int at, ulong value)
        {
            for (; value >= 0x80; value >>= 7) bytes.Insert(at++, (byte)(value & 0x7f | 0x80));
            bytes.Insert(at, (byte)value);
        }
    }

    enum WireType { Varint = 0, Fixed64 = 1, Delimited = 2, Fixed32 = 5 }
}
