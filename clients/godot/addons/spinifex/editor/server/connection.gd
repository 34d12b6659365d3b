@tool
extends Node
## Sends requests to a server, one at a time and in order, without blocking.
##
## A request is sent again until it is answered, under one key so that it applies once. So a caller
## never sees a lost connection or a missing token: it waits, and [member fault] says why. Once
## this node leaves the tree, every request is refused, so that no caller is left waiting.

## The last request has been answered, and its caller sent no other.
signal emptied
signal fault_changed

enum Phase { UNSENT, SENT, READING }

const Reply := preload("reply.gd")
const Server := preload("server.gd")

const _URL := r"^(https?)://(\[[^\]]+\]|[^/:@\s]+)(?::(\d{1,5}))?(/\S*)?$"
const _FRAME_BUDGET_MS := 4
const _RETRY_MS := 500
const _SHARED_PATIENCE_MS := 10_000
const _PRIVATE_PATIENCE_MS := 120_000
const _SILENCE_MS := 30_000
const _NO_ANSWER := "The server %s does not answer. Your changes wait for it."


class Request:
	signal answered(reply: Reply)

	var method: HTTPClient.Method
	var path: String
	var headers: PackedStringArray
	var body: PackedByteArray


## Why requests are waiting, if something is wrong.
var fault := ""
var needs_token := false

var _server: Server
var _http := HTTPClient.new()
var _path_prefix := ""
var _queue: Array[Request] = []
var _is_closed := false
var _phase := Phase.UNSENT
var _failures := 0
var _retry_ms := 0
## How long a shared server may take over the first request, and when that time will be up.
var _allowed_ms := _SILENCE_MS
var _give_up_ms := 0
var _status := 0
var _length := 0
var _headers := {}
var _received := PackedByteArray()


func _init(server: Server) -> void:
	_server = server
	_server.changed.connect(_start_again)
	_http.read_chunk_size = 1 << 20


func _process(_delta: float) -> void:
	var deadline_ms := Time.get_ticks_msec() + _FRAME_BUDGET_MS
	while _advance() and Time.get_ticks_msec() < deadline_ms:
		pass


func _exit_tree() -> void:
	_is_closed = true
	while is_busy():
		_finish_first(Reply.new(Reply.CLOSED, {}, []))


static func make_key() -> String:
	return Crypto.new().generate_random_bytes(12).hex_encode()


## [param body] is bytes, a value to send as JSON, or nothing.
func send(method: HTTPClient.Method, path: String, body: Variant = null) -> Reply:
	if _is_closed:
		return Reply.new(Reply.CLOSED, {}, [])
	return await _enqueue(method, path, body)


func fetch(path: String) -> Reply:
	return await send(HTTPClient.METHOD_GET, path)


func is_busy() -> bool:
	return not _queue.is_empty()


## Waits until all that was begun has ended, with whatever its callers go on to send. Those who wait
## go on in the order that they came.
func wait_for_turn() -> void:
	while is_busy():
		await emptied


## Blocks the editor while there are requests and [param is_needed] gives true. It gives up on a
## server that is away or very slow, and the requests then go on waiting.
func block_while(is_needed: Callable) -> void:
	var patience_ms := _SHARED_PATIENCE_MS if _server.is_shared else _PRIVATE_PATIENCE_MS
	var deadline_ms := Time.get_ticks_msec() + patience_ms
	while is_busy() and is_needed.call() and Time.get_ticks_msec() < deadline_ms:
		_server.poll()
		if not (fault if _server.is_shared else _server.fault).is_empty():
			return
		if not _advance():
			OS.delay_msec(1)


func _enqueue(method: HTTPClient.Method, path: String, body: Variant) -> Signal:
	var request := Request.new()
	request.method = method
	request.path = path
	if method != HTTPClient.METHOD_GET:
		request.headers.append("Idempotency-Key: " + make_key())
	if body is PackedByteArray:
		request.body = body
	elif body != null:
		request.body = JSON.stringify(body, "", false).to_utf8_buffer()
	_queue.append(request)
	return request.answered


## Takes the first request one step on. False if there is nothing to do but wait.
func _advance() -> bool:
	if _queue.is_empty() or _server.url.is_empty() or Time.get_ticks_msec() < _retry_ms:
		return false
	if _phase == Phase.UNSENT:
		return _send_first()
	var has_moved := _read_head() if _phase == Phase.SENT else _read_body()
	if not has_moved and _server.is_shared and Time.get_ticks_msec() > _give_up_ms:
		# A network that goes down closes no connection. The server may only be slow, though.
		_allowed_ms *= 2
		_retry_later(_NO_ANSWER % _server.url)
	return has_moved


func _send_first() -> bool:
	if _http.get_status() == HTTPClient.STATUS_DISCONNECTED and not _connect():
		return false
	_http.poll()
	if _http.get_status() in [HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING]:
		return false
	var request := _queue[0]
	var headers := request.headers.duplicate()
	if not _server.token.is_empty():
		headers.append("Authorization: Bearer " + _server.token)
	var is_up := _http.get_status() == HTTPClient.STATUS_CONNECTED
	var path := _path_prefix + request.path
	if not is_up or _http.request_raw(request.method, path, headers, request.body) != OK:
		return _on_lost()
	_phase = Phase.SENT
	_give_up_ms = Time.get_ticks_msec() + _allowed_ms
	return true


func _connect() -> bool:
	var parts := RegEx.create_from_string(_URL).search(_server.url)
	if not parts:
		_retry_later("'%s' is not an address. Write it like http://studio:7470." % _server.url)
		return false
	var host := parts.get_string(2).lstrip("[").rstrip("]")
	var port := parts.get_string(3).to_int() if parts.get_string(3) else -1
	var tls := TLSOptions.client() if parts.get_string(1) == "https" else null
	_path_prefix = parts.get_string(4)
	return _http.connect_to_host(host, port, tls) == OK or _on_lost()


func _read_head() -> bool:
	_http.poll()
	if _http.get_status() == HTTPClient.STATUS_REQUESTING:
		return false
	if not _http.has_response():
		return _on_lost()
	_status = _http.get_response_code()
	_length = _http.get_response_body_length()
	_headers = {}
	for header in _http.get_response_headers():
		_headers[header.get_slice(":", 0).to_lower()] = header.get_slice(":", 1)
	_received = PackedByteArray()
	_phase = Phase.READING
	return true


func _read_body() -> bool:
	if _http.get_status() == HTTPClient.STATUS_BODY:
		var chunk := _http.read_response_body_chunk()
		_received.append_array(chunk)
		if chunk.is_empty() and _http.get_status() == HTTPClient.STATUS_BODY:
			_http.poll()
			return false
		return true
	var is_up := _http.get_status() == HTTPClient.STATUS_CONNECTED
	var is_whole := _received.size() == _length if _length >= 0 else is_up
	if not is_whole:
		return _on_lost()
	_on_answer(Reply.new(_status, _headers, _received))
	return true


func _on_answer(reply: Reply) -> void:
	needs_token = reply.code == "unauthorized"
	if needs_token:
		var reason := "needs a token" if _server.token.is_empty() else "does not know your token"
		_retry_later("The server %s %s." % [_server.url, reason])
		_retry_ms = 1 << 62  # until there is another
	elif reply.status in [502, 503, 504] or reply.code == "idempotency_key_in_use":
		_retry_later("The server is busy. Your changes will be sent when it is ready.")
	else:
		_phase = Phase.UNSENT
		_failures = 0
		_allowed_ms = _SILENCE_MS
		_finish_first(reply)


func _finish_first(reply: Reply) -> void:
	var request: Request = _queue.pop_front()
	_set_fault("")
	request.answered.emit(reply)
	if _queue.is_empty():
		emptied.emit()


## The first failure is usual, since a server closes a connection that has been idle.
func _on_lost() -> bool:
	_failures += 1
	if _failures == 1:
		_start_again()
	elif _server.is_shared:
		_retry_later(_NO_ANSWER % _server.url)
	else:
		_retry_later("")
	return false


func _retry_later(reason: String) -> void:
	_start_again()
	_retry_ms = Time.get_ticks_msec() + _RETRY_MS
	_set_fault(reason)


func _start_again() -> void:
	_http.close()
	_phase = Phase.UNSENT
	_retry_ms = 0


func _set_fault(reason: String) -> void:
	if fault != reason:
		fault = reason
		fault_changed.emit()
