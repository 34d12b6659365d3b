#nullable enable
using System;

namespace Spinifex
{
    /// <summary>A live scene on a server. It has a thread of its own, so no call waits.</summary>
    public sealed unsafe class Client : Handle, ISceneSource
    {
        /// <summary>It succeeds with no server there: events say how the connection fares.</summary>
        /// <param name="url">Such as "http://127.0.0.1:7470".</param>
        /// <param name="scene">Its name.</param>
        /// <param name="room">Whose wind and state to follow; the scene's own by default.</param>
        /// <param name="token">If the server wants one.</param>
        /// <param name="timeoutMs">The silence after which a request fails.</param>
        public Client(
            string url, string scene, string? room = null, string? token = null, uint timeoutMs = 30000)
        {
            using NativeText urlText = new(url), sceneText = new(scene);
            using NativeText roomText = new(room), tokenText = new(token);
            ClientDef def = Abi.Sized(new ClientDef
            {
                TimeoutMs = timeoutMs,
                Url = urlText.Pointer,
                Scene = sceneText.Pointer,
                Room = roomText.Pointer,
                Token = tokenText.Pointer,
            });
            Abi.Check(Native.spx_client_create(&def, out handle));
        }

        /// <summary>It is known before the first wind comes, and 0 until then.</summary>
        public double ServerTimeS => Native.spx_client_get_time(this);

        /// <inheritdoc/>
        public void SetCamera(in CameraDef camera)
        {
            CameraDef sized = Abi.Sized(camera);
            Abi.Check(Native.spx_client_set_camera(this, &sized));
        }

        /// <inheritdoc/>
        public bool Poll(out SceneEvent happened)
        {
            SceneEvent next = SceneEvent.Empty;
            bool hasOne = Native.spx_client_poll(this, &next) != 0;
            happened = next;
            return hasOne;
        }

        /// <summary>
        /// Sends a request, once, and gives the number that its reply will have. The path is under the
        /// scene's URL, or under the server's if it starts with a slash.
        /// </summary>
        public uint Request(string method, string path, string? json = null)
        {
            Abi.Check(Native.spx_client_request(this, method, path, json, out uint request));
            return request;
        }

        private protected override void Destroy(IntPtr native) => Native.spx_client_destroy(native);
    }
}
