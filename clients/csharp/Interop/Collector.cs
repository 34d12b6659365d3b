#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;

namespace Spinifex
{
    /// <summary>
    /// Fills a caller's list from the library's visitors, which run on the calling thread. No code of
    /// the caller's runs within the library, and no exception passes through it.
    /// </summary>
    internal sealed unsafe class Collector
    {
        internal static readonly Native.InstanceVisitor AddInstance = VisitInstance;
        internal static readonly Native.ColliderVisitor AddCollider = VisitCollider;

        [ThreadStatic]
        private static Collector? current;

        private List<Instance>? instances;
        private List<PlantCollider>? colliders;
        private ConcurrentDictionary<(string, int), float[]>? hulls;
        private Exception? failure;

        internal static void Begin(List<Instance> found)
        {
            found.Clear();
            (current ??= new Collector()).instances = found;
        }

        /// <summary><paramref name="hulls"/> keeps one copy of each species' and variant's.</summary>
        internal static void Begin(
            List<PlantCollider> found, ConcurrentDictionary<(string, int), float[]> hulls)
        {
            found.Clear();
            (current ??= new Collector()).colliders = found;
            current.hulls = hulls;
        }

        internal static void End(Result result)
        {
            Collector ended = current!;
            Exception? failure = ended.failure;
            (ended.instances, ended.colliders, ended.hulls, ended.failure) = (null, null, null, null);
            if (failure != null)
            {
                ExceptionDispatchInfo.Throw(failure);
            }
            Abi.Check(result);
        }

        [MonoPInvokeCallback(typeof(Native.InstanceVisitor))]
        private static int VisitInstance(IntPtr user, Instance* instance)
        {
            try
            {
                Instance copy = *instance;
                copy.SpeciesKey.Keep();
                current!.instances!.Add(copy);
                return 1;
            }
            catch (OutOfMemoryException failure)
            {
                current!.failure = failure;
                return 0;
            }
        }

        [MonoPInvokeCallback(typeof(Native.ColliderVisitor))]
        private static int VisitCollider(IntPtr user, NativeCollider* collider)
        {
            try
            {
                NativeCollider copy = *collider;
                copy.Species.Keep();
                current!.colliders!.Add(new PlantCollider(copy, current.HullOf(copy)));
                return 1;
            }
            catch (OutOfMemoryException failure)
            {
                current!.failure = failure;
                return 0;
            }
        }

        private float[]? HullOf(in NativeCollider collider)
        {
            float[]? points = null;
            (string, int) key = (collider.Species.Text!, collider.Variant);
            if (collider.PointCount > 0 && !hulls!.TryGetValue(key, out points))
            {
                points = new ReadOnlySpan<float>(collider.Points, 3 * collider.PointCount).ToArray();
                hulls[key] = points;
            }
            return points;
        }

        /// <summary>Ahead-of-time compilers, such as Unity's, know a callback by this name.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) => Type = type;

            public Type Type { get; }
        }
    }
}
