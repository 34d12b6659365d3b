#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;

namespace Spinifex
{
    // What a world's plants block and hide. On ground that is new, each waits for it to grow. Those
    // that take a list clear it first, and make no garbage once it has room.
    public sealed unsafe partial class World
    {
        private readonly ConcurrentDictionary<(string, int), float[]> hulls = new();

        /// <summary>Lists the instances in an area. Unlike the other queries, it needs the world to itself.</summary>
        public void GetInstances(Area rectM, BinSets sets, List<Instance> found)
        {
            Collector.Begin(found);
            Collector.End(Native.spx_world_visit_instances(
                this, &rectM, sets, Collector.AddInstance, IntPtr.Zero));
        }

        /// <summary>Lists the colliders that are rooted in a bin, for a physics engine.</summary>
        public void GetColliders(int x, int z, List<PlantCollider> found)
        {
            Collector.Begin(found, hulls);
            Collector.End(Native.spx_world_visit_colliders(
                this, x, z, Collector.AddCollider, IntPtr.Zero));
        }

        /// <summary>Lists the colliders that touch a shape, which is not a hull.</summary>
        public void GetOverlaps(in Shape shape, List<PlantCollider> found)
        {
            Shape sized = Abi.Sized(shape);
            Collector.Begin(found, hulls);
            Collector.End(Native.spx_world_visit_overlaps(
                this, &sized, Collector.AddCollider, IntPtr.Zero));
        }

        public Hit CastRay(Vector3d fromM, Vector3d toM, RayTargets meets = RayTargets.All)
        {
            Span<Hit> hit = stackalloc Hit[1];
            CastRays(stackalloc[] { new Segment(fromM, toM) }, hit, meets);
            return hit[0];
        }

        /// <summary>Rays are quickest in batches.</summary>
        public void CastRays(
            ReadOnlySpan<Segment> raysM, Span<Hit> hits, RayTargets meets = RayTargets.All)
        {
            Abi.NeedRoom(hits.Length, raysM.Length, nameof(hits));
            if (meets == RayTargets.None)
            {
                throw new ArgumentException("Name something for the rays to meet.", nameof(meets));
            }
            hits = hits[..raysM.Length];
            hits.Fill(Abi.Sized<Hit>());
            fixed (Segment* rays = raysM)
            fixed (Hit* answers = hits)
            {
                Result result = Native.spx_world_cast_rays(
                    this, rays, (nuint)raysM.Length, meets, answers);
                // Even after a failure, so that none is left with the library's pointer.
                foreach (ref Hit hit in hits)
                {
                    hit.SpeciesKey.Keep();
                }
                Abi.Check(result);
            }
            GC.KeepAlive(this);
        }

        public Cover GetCover(Person person)
        {
            Cover cover = Abi.Sized<Cover>();
            Abi.Check(Native.spx_world_get_cover(this, &person, 1, &cover));
            return cover;
        }

        public void GetCover(ReadOnlySpan<Person> people, Span<Cover> covers)
        {
            Abi.NeedRoom(covers.Length, people.Length, nameof(covers));
            covers[..people.Length].Fill(Abi.Sized<Cover>());
            fixed (Person* asked = people)
            fixed (Cover* answers = covers)
            {
                Abi.Check(Native.spx_world_get_cover(this, asked, (nuint)people.Length, answers));
            }
        }
    }
}
