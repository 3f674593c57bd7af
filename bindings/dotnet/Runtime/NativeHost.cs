using System;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Townclock
{
    /// <summary>
    /// Runs a pack's worlds inside this process. A call is done when it returns, so its task is complete. Any thread may call.
    /// </summary>
    public sealed class NativeHost : ITownclock
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "townclock_c";
#endif
        readonly Handle host;

        /// <summary>Opens a pack that `townclock build` wrote.</summary>
        /// <exception cref="TownclockException">PACK_UNREADABLE: it is damaged, or of a later release.</exception>
        public NativeHost(byte[] pack)
        {
            if (pack == null) throw new ArgumentNullException(nameof(pack));
            host = new Handle(townclock_open(pack, (UIntPtr)pack.Length, out var error));
            if (!host.IsInvalid) return;
            var length = 0;
            while (Marshal.ReadByte(error, length) != 0) length++;
            var message = Encoding.UTF8.GetString(Copy(error, length));
            townclock_free_text(error);
            throw new TownclockException(3, "PACK_UNREADABLE", message);
        }

        /// <inheritdoc/>
        public Task<byte[]> CallAsync(string method, byte[] request, CancellationToken cancel = default)
        {
            if (request == null) throw new ArgumentNullException(nameof(request));
            if (cancel.IsCancellationRequested) return Task.FromCanceled<byte[]>(cancel);
            var start = townclock_call(host, Encoding.UTF8.GetBytes(method + "\0"), request, (UIntPtr)request.Length, out var length, out var code);
            var reply = Copy(start, (int)length);
            townclock_free_bytes(start, length);
            return code == 0 ? Task.FromResult(reply) : Task.FromException<byte[]>(TownclockException.FromStatus(reply));
        }

        /// <summary>Frees its worlds, once any call under way is done.</summary>
        public void Dispose() => host.Dispose();

        static byte[] Copy(IntPtr start, int length)
        {
            var bytes = new byte[length];
            Marshal.Copy(start, bytes, 0, length);
            return bytes;
        }

        sealed class Handle : SafeHandle
        {
            public Handle(IntPtr host) : base(IntPtr.Zero, true) => SetHandle(host);

            public override bool IsInvalid => handle == IntPtr.Zero;

            protected override bool ReleaseHandle()
            {
                townclock_close(handle);
                return true;
            }
        }

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern IntPtr townclock_open(byte[] pack, UIntPtr length, out IntPtr error);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern IntPtr townclock_call(SafeHandle host, byte[] method, byte[] request, UIntPtr length, out UIntPtr replyLength, out int code);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern void townclock_free_bytes(IntPtr bytes, UIntPtr length);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern void townclock_free_text(IntPtr text);

        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        static extern void townclock_close(IntPtr host);
    }
}
