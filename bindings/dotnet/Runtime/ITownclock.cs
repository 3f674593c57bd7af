using System;
using System.Threading;
using System.Threading.Tasks;

namespace Townclock
{
    /// <summary>
    /// Whatever answers townclock's RPCs: a <see cref="NativeHost"/> or a <see cref="RemoteHost"/>.
    /// <see cref="TownclockCalls"/> gives it a typed method for each.
    /// </summary>
    public interface ITownclock : IDisposable
    {
        /// <summary>One call in protobuf. The method is such as "townclock.v1.WorldService/Advance".</summary>
        /// <exception cref="TownclockException">The call was refused, or got no answer.</exception>
        Task<byte[]> CallAsync(string method, byte[] request, CancellationToken cancel = default);
    }
}
