#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Spinifex
{
    /// <summary>The functions of spinifex.h, in its order.</summary>
    internal static unsafe class Native
    {
        internal const CallingConvention Cdecl = CallingConvention.Cdecl;
        private const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;
        private const string Name = "spinifex";

        [UnmanagedFunctionPointer(Cdecl)]
        internal delegate int InstanceVisitor(IntPtr user, Instance* instance);

        [UnmanagedFunctionPointer(Cdecl)]
        internal delegate int ColliderVisitor(IntPtr user, NativeCollider* collider);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern byte* spx_get_error();
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern byte* spx_get_version();

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_buffer_create(
            byte* data, nuint size, uint lod, out IntPtr buffer);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern void spx_buffer_destroy(IntPtr buffer);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_buffer_get_info(InstanceBuffer buffer, BufferInfo* info);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_buffer_get_batch(
            InstanceBuffer buffer, uint index, Batch* batch);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_buffer_get_matrices(
            InstanceBuffer buffer, uint first, uint count, Vector3d* originM, float* matrices);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_buffer_get_id(
            InstanceBuffer buffer, uint index, byte* id, nuint capacity);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_create(out IntPtr wind);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern void spx_wind_destroy(IntPtr wind);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_parse(Wind wind, byte* json, nuint size);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_set_server_time(Wind wind, double serverTimeS);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_set_time(Wind wind, double windTimeS);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_get_info(Wind wind, WindInfo* info);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_get_event(
            Wind wind, uint index, WindEvent* happening);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_evaluate(
            Wind wind, Vector3d* pointsM, nuint count, Air* air);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_get_uniforms(
            Wind wind, double originXM, double originZM, float* uniforms);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern byte* spx_wind_get_texture(Wind wind);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_patch(Wind wind, [MarshalAs(Utf8)] string json);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_start_event(
            Wind wind, [MarshalAs(Utf8)] string json, Area* rectM, byte* id, nuint capacity);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_stop_event(Wind wind, [MarshalAs(Utf8)] string id);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_wind_save(Wind wind, out byte* json);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_trample_create(TrampleDef* def, out IntPtr trample);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern void spx_trample_destroy(IntPtr trample);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_trample_set_pusher(
            Trample trample, uint slot, Pusher* pusher);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_trample_update(
            Trample trample, double centreXM, double centreZM, double elapsedS);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_trample_get_uniforms(
            Trample trample, double originXM, double originZM, float* uniforms);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern byte* spx_trample_get_texture(Trample trample);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_clock_create(out IntPtr clock);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern void spx_clock_destroy(IntPtr clock);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_clock_add_sample(
            ServerClock clock, double sentS, double serverTimeS, double receivedS);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern double spx_clock_read(ServerClock clock, double localS);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_camera_get_viewpoint(
            CameraDef* camera, Viewpoint* viewpoint);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_look_choose_level(
            Look* look, Viewpoint* viewpoint, Vector3d* positionM, double scale,
            LevelChoice* level);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_buffer_sort_by_level(
            InstanceBuffer buffer, uint batch, Look* look, Viewpoint* viewpoint, Draw* draws,
            int* starts);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_view_create(out IntPtr view);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern void spx_view_destroy(IntPtr view);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern int spx_view_poll(View view, SceneEvent* next);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_view_retry(View view, uint slot);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_bake_create(BakeDef* def, out IntPtr bake);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern void spx_bake_destroy(IntPtr bake);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_bake_get_info(Bake bake, BakeInfo* info);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_bake_cull(Bake bake, CameraDef* camera, View view);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_bake_read(
            Bake bake, byte* path, out byte* data, out nuint size);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_create(WorldDef* def, out IntPtr world);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern void spx_world_destroy(IntPtr world);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_get_info(World world, WorldInfo* info);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_set_camera(World world, CameraDef* camera);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern int spx_world_poll(World world, SceneEvent* next);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_paint(
            World world, [MarshalAs(Utf8)] string json, out Area dirtyM);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_patch_objects(
            World world, [MarshalAs(Utf8)] string json, out Area dirtyM);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_remove_instance(
            World world, [MarshalAs(Utf8)] string id, out Area dirtyM);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_restore_instance(
            World world, [MarshalAs(Utf8)] string id, out Area dirtyM);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_get_heights(
            World world, Area* rectM, uint columns, uint rows, float* heightsM);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_get_ground_colors(
            World world, double xM, double zM, double sideM, uint side, byte* texels);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_read(
            World world, [MarshalAs(Utf8)] string path, out byte* data, out nuint size);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_get_bin(
            World world, int x, int z, BinSet set, uint lod, out byte* data, out nuint size);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_explain(
            World world, double xM, double zM, out byte* json);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_list_clearings(
            World world, Area* rectM, out byte* json);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_visit_instances(
            World world, Area* rectM, BinSets sets, InstanceVisitor visit, IntPtr user);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_visit_colliders(
            World world, int x, int z, ColliderVisitor visit, IntPtr user);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_visit_overlaps(
            World world, Shape* shape, ColliderVisitor visit, IntPtr user);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_cast_rays(
            World world, Segment* raysM, nuint count, RayTargets meets, Hit* hits);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_get_cover(
            World world, Person* people, nuint count, Cover* covers);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_format_id(
            [MarshalAs(Utf8)] string species, Vector3d* rootM, byte* id, nuint capacity);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_state_create(out IntPtr state);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern void spx_state_destroy(IntPtr state);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_state_get_info(MatchState state, StateInfo* info);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_state_patch(
            MatchState state, [MarshalAs(Utf8)] string json, out byte* message);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_state_load(
            MatchState state, byte* json, nuint size, out byte* message);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_state_save(MatchState state, out byte* json);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_state_receive(
            MatchState state, byte* message, nuint size);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_set_state(World world, MatchState state);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_bake_set_state(Bake bake, MatchState state);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_world_list_missing(World world, out byte* json);

        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_client_create(ClientDef* def, out IntPtr client);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern void spx_client_destroy(IntPtr client);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_client_set_camera(Client client, CameraDef* camera);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern int spx_client_poll(Client client, SceneEvent* next);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern double spx_client_get_time(Client client);
        [DllImport(Name, CallingConvention = Cdecl)]
        internal static extern Result spx_client_request(
            Client client, [MarshalAs(Utf8)] string method, [MarshalAs(Utf8)] string path,
            [MarshalAs(Utf8)] string? json, out uint request);
    }
}
