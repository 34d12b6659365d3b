@tool
extends Node
## Carries the wind, its clock and the state from the multiplayer authority to its guests.
##
## A guest speaks first, so nothing is sent to a peer that has not loaded the scene. It pings for
## the time, and a host that does not know it, or is asked, answers with all that it has.

signal joined(peer: int)
signal wind_received(document: String)
signal state_received(message: String, is_whole: bool)

const Air := preload("air.gd")

const NAME := "SpinifexPeers"
## The first few pings come quickly, to set the clock.
const QUICK_PINGS := 8
const QUICK_PING_SECONDS := 0.1
const PING_SECONDS := 2.0
## A guest is sent the whole state no more often than this.
const WELCOME_SECONDS := 1.0

var _guests: Array[int] = []
## When each peer was last welcomed. It outlasts its leaving, or that would be a way to ask at will.
var _welcomed_at: Dictionary[int, float] = {}
## The host's wind was at _host_time when the steady clock was at _host_time_at.
var _host_time := 0.0
var _host_time_at := 0.0

var _is_welcomed := false
var _ping_count := 0
var _next_ping_at := 0.0
## Each has when a ping was sent, the host's time, and when that came.
var _samples: Array[PackedFloat64Array] = []
var _is_clock_new := true


func _init() -> void:
	name = NAME


func _enter_tree() -> void:
	set_multiplayer_authority(get_parent().get_multiplayer_authority())
	start_over()


func _exit_tree() -> void:
	if _is_welcomed and _can_reach_host():
		_leave.rpc_id(get_multiplayer_authority())


## Host and guests meet again at the next ping.
func start_over() -> void:
	_guests.clear()
	_welcomed_at.clear()
	_is_welcomed = false
	_next_ping_at = 0.0


func start_match() -> void:
	start_over()
	_host_time = 0.0
	_host_time_at = _now()


func is_guest() -> bool:
	return _is_online() and not is_multiplayer_authority()


## Gives the wind's time for this frame. Alone, it slows and pauses with the game. Online it runs
## by the steady clock, which all peers can keep to.
func advance(air: Air, delta: float) -> float:
	var is_online := _is_online()
	var time := air.time + (_now() - _host_time_at if is_online else delta)
	if is_online and _can_reach_host():
		_ping_if_due()
		time = _read_clock(air.native, time)
	else:
		_is_welcomed = false
	_host_time = time
	_host_time_at = _now()
	return time


func welcome(peer: int, wind: String, state: String) -> void:
	_welcomed_at[peer] = _now()
	if not peer in _guests:
		_guests.append(peer)
	_take_all.rpc_id(peer, wind, state)


func send_wind(document: String) -> void:
	for peer in _list_guests():
		_take_wind.rpc_id(peer, document)


func send_state(message: String) -> void:
	for peer in _list_guests():
		_take_state.rpc_id(peer, message)


static func _now() -> float:
	return Time.get_ticks_usec() / 1e6


func _is_online() -> bool:
	var peer := multiplayer.multiplayer_peer if is_inside_tree() else null
	return (
		peer
		and not peer is OfflineMultiplayerPeer
		and peer.get_connection_status() != MultiplayerPeer.CONNECTION_DISCONNECTED
	)


func _can_reach_host() -> bool:
	return is_guest() and get_multiplayer_authority() in multiplayer.get_peers()


func _list_guests() -> Array[int]:
	for peer: int in _welcomed_at.keys():
		if not _is_online() or not peer in multiplayer.get_peers():
			_guests.erase(peer)
			_welcomed_at.erase(peer)
	return _guests


func _ping_if_due() -> void:
	if _now() >= _next_ping_at:
		_ping.rpc_id(get_multiplayer_authority(), _now(), not _is_welcomed)
		_ping_count += 1
		var is_quick := _is_welcomed and _ping_count < QUICK_PINGS
		_next_ping_at = _now() + (QUICK_PING_SECONDS if is_quick else PING_SECONDS)


## Until the host has answered, it gives [param own_time].
func _read_clock(native: SpinifexNativeAir, own_time: float) -> float:
	if _samples and _is_clock_new:
		native.reset_clock()
		_is_clock_new = false
	for sample in _samples:
		native.add_clock_sample(sample[0], sample[1], sample[2])
	_samples.clear()
	return own_time if _is_clock_new else native.read_clock(_now())


@rpc("any_peer", "reliable")
func _ping(sent_at: float, wants_all: bool) -> void:
	var peer := multiplayer.get_remote_sender_id()
	if not is_multiplayer_authority():
		return
	var may_ask: bool = _now() > _welcomed_at.get(peer, -INF) + WELCOME_SECONDS
	if may_ask and (wants_all or not peer in _guests):
		joined.emit(peer)
	_pong.rpc_id(peer, sent_at, _host_time + _now() - _host_time_at)


@rpc("any_peer", "reliable")
func _leave() -> void:
	_guests.erase(multiplayer.get_remote_sender_id())


@rpc("authority", "reliable")
func _pong(sent_at: float, host_time: float) -> void:
	_samples.append(PackedFloat64Array([sent_at, host_time, _now()]))


@rpc("authority", "reliable")
func _take_all(wind: String, state: String) -> void:
	_is_welcomed = true
	_is_clock_new = true
	_samples.clear()
	_ping_count = 0
	_next_ping_at = 0.0
	wind_received.emit(wind)
	state_received.emit(state, true)


@rpc("authority", "reliable")
func _take_wind(document: String) -> void:
	wind_received.emit(document)


@rpc("authority", "reliable")
func _take_state(message: String) -> void:
	state_received.emit(message, false)
