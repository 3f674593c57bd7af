using System;
using System.Collections.Generic;
using System.Text;

namespace Townclock
{
    /// <summary>Reads what <see cref="ProtoWriter"/> writes, and packed lists of numbers too.</summary>
    sealed class ProtoReader
    {
        readonly byte[] bytes;
        int at;
        WireType type;

        public ProtoReader(byte[] bytes) => this.bytes = bytes;

        public bool ReadBool() => ReadUint64() != 0;
        public int ReadInt32() => unchecked((int)ReadUint64());
        public long ReadInt64() => unchecked((long)ReadUint64());
        public uint ReadUint32() => unchecked((uint)ReadUint64());
        public double ReadDouble() => BitConverter.ToDouble(bytes, Take(8));
        public float ReadFloat() => BitConverter.ToSingle(bytes, Take(4));

        public int ReadSint32()
        {
            var value = ReadUint32();
            return (int)(value >> 1) ^ -(int)(value & 1);
        }

        public ulong ReadUint64()
        {
            var value = 0UL;
            for (var shift = 0; ; shift += 7)
            {
                var next = bytes[Take(1)];
                value |= (ulong)(next & 0x7f) << shift;
                if (next < 0x80) return value;
            }
        }

        public string ReadString()
        {
            var length = ReadLength();
            return Encoding.UTF8.GetString(bytes, Take(length), length);
        }

        public byte[] ReadBytes()
        {
            var value = new byte[ReadLength()];
            Array.Copy(bytes, Take(value.Length), value, 0, value.Length);
            return value;
        }

        public T ReadMessage<T>(T message) where T : ProtoMessage
        {
            ReadFields(message, ReadLength() + at);
            return message;
        }

        public void ReadFields(ProtoMessage message, int end)
        {
            while (at < end)
            {
                var key = ReadUint32();
                type = (WireType)(key & 7);
                message.Read((int)(key >> 3), this);
            }
        }

        public void ReadEntry(Dictionary<string, string> map)
        {
            var entry = ReadMessage(new Entry());
            map[entry.Key] = entry.Text;
        }

        public void ReadEntry(Dictionary<string, double> map)
        {
            var entry = ReadMessage(new Entry());
            map[entry.Key] = entry.Number;
        }

        /// <summary>Of a packed list, or of the one number that follows.</summary>
        public int EndOfNumbers() => type == WireType.Delimited ? ReadLength() + at : at + 1;

        public bool IsBefore(int end) => at < end;

        public void Skip()
        {
            if (type == WireType.Varint) ReadUint64();
            else Take(type switch { WireType.Fixed64 => 8, WireType.Fixed32 => 4, _ => ReadLength() });
        }

        int ReadLength()
        {
            var length = ReadUint64();
            return length <= (ulong)(bytes.Length - at) ? (int)length : throw CutShort();
        }

        int Take(int count) => count <= bytes.Length - at ? (at += count) - count : throw CutShort();

        FormatException CutShort() => new FormatException($"the message is cut short at byte {at}");

        sealed class Entry : ProtoMessage
        {
            public string Key = "", Text = "";
            public double Number;

            internal override void Read(int field, ProtoReader reader)
            {
                if (field == 1) Key = reader.ReadString();
                else if (reader.type == WireType.Fixed64) Number = reader.ReadDouble();
                else Text = reader.ReadString();
            }
        }
    }
}
