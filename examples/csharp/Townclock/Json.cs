using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Townclock
{
    /// <summary>
    /// Proto3 JSON, since Unity has no general reader. A field that is left out reads as 0, false or empty, as it does
    /// in protobuf. Write an object as <c>new Json { ["npcId"] = "brann" }</c>.
    /// </summary>
    public sealed class Json
    {
        // A dictionary, a list, a string, a double, a bool or null.
        readonly object value;

        public Json() => value = new Dictionary<string, Json>();
        Json(object value) => this.value = value;

        public static implicit operator Json(string text) => new Json((object)text);
        public static implicit operator Json(bool flag) => new Json((object)flag);
        public static implicit operator Json(double number) => new Json((object)number);
        // As text, which keeps all 64 bits, and which every integer field accepts.
        public static implicit operator Json(long number) => number.ToString(CultureInfo.InvariantCulture);
        public static Json List(IEnumerable<Json> entries) => new Json((object)entries.ToList());

        public Json this[string key]
        {
            get => Has(key) ? ((Dictionary<string, Json>)value)[key] : new Json((object)null);
            set => ((Dictionary<string, Json>)this.value)[key] = value;
        }

        internal bool IsObject => value is Dictionary<string, Json>;
        public bool Has(string key) => value is Dictionary<string, Json> fields && fields.ContainsKey(key);
        public IReadOnlyList<Json> Entries => value as List<Json> ?? new List<Json>();
        public string Text => value as string ?? "";
        public bool Flag => value is true;
        public long Integer => Convert.ToInt64(value, CultureInfo.InvariantCulture);
        public double Number => Convert.ToDouble(value, CultureInfo.InvariantCulture);

        public override string ToString() => value switch
        {
            Dictionary<string, Json> fields => "{" + string.Join(",", fields.Select(it => Quote(it.Key) + ":" + it.Value)) + "}",
            List<Json> entries => "[" + string.Join(",", entries) + "]",
            string text => Quote(text),
            double number => number.ToString("R", CultureInfo.InvariantCulture),
            bool flag => flag ? "true" : "false",
            _ => "null",
        };

        static string Quote(string text) =>
            "\"" + string.Concat(text.Select(c => c < ' ' || c == '"' || c == '\\' ? $"\\u{(int)c:x4}" : c.ToString())) + "\"";

        /// <exception cref="FormatException">It is no JSON.</exception>
        public static Json Parse(string text) => new Reader { Text = text }.ReadAll();

        sealed class Reader
        {
            // Far beyond any reply. A stack overflow cannot be caught.
            const int MostDepth = 100;

            public string Text;
            int at, depth;

            public Json ReadAll()
            {
                var whole = ReadValue();
                SkipSpace();
                if (at < Text.Length) throw new FormatException($"text follows the JSON at {at}");
                return whole;
            }

            char Next() => at < Text.Length ? Text[at++] : throw new FormatException("the JSON ends early");

            void SkipSpace()
            {
                while (at < Text.Length && char.IsWhiteSpace(Text[at])) at++;
            }

            bool Takes(string word)
            {
                SkipSpace();
                var isThere = string.CompareOrdinal(Text, at, word, 0, word.Length) == 0;
                if (isThere) at += word.Length;
                return isThere;
            }

            void Expect(string word)
            {
                if (!Takes(word)) throw new FormatException($"the JSON lacks {word} at {at}");
            }

            void ReadEntries(string closer, Action readOne)
            {
                if (Takes(closer)) return;
                if (++depth > MostDepth) throw new FormatException($"the JSON is nested too deeply at {at}");
                do readOne(); while (Takes(","));
                depth--;
                Expect(closer);
            }

            Json ReadValue()
            {
                if (Takes("{"))
                {
                    var fields = new Json();
                    ReadEntries("}", () =>
                    {
                        Expect("\"");
                        var key = ReadRestOfText();
                        Expect(":");
                        fields[key] = ReadValue();
                    });
                    return fields;
                }
                if (Takes("["))
                {
                    var entries = new List<Json>();
                    ReadEntries("]", () => entries.Add(ReadValue()));
                    return List(entries);
                }
                if (Takes("\"")) return ReadRestOfText();
                if (Takes("true")) return true;
                if (Takes("false")) return false;
                if (Takes("null")) return new Json((object)null);
                var start = at;
                while (at < Text.Length && "+-.eE0123456789".IndexOf(Text[at]) >= 0) at++;
                var digits = Text.Substring(start, at - start);
                if (double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out var number)) return number;
                throw new FormatException($"the JSON lacks a value at {start}");
            }

            string ReadRestOfText()
            {
                var text = new StringBuilder();
                for (var c = Next(); c != '"'; c = Next())
                {
                    text.Append(c != '\\' ? c : Next() switch
                    {
                        'b' => '\b',
                        'f' => '\f',
                        'n' => '\n',
                        'r' => '\r',
                        't' => '\t',
                        'u' => (char)int.Parse(new string(new[] { Next(), Next(), Next(), Next() }), NumberStyles.AllowHexSpecifier),
                        var itself => itself,
                    });
                }
                return text.ToString();
            }
        }
    }
}
