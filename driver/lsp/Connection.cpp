// The base protocol on standard input and output: what a valid message is, and
// which ones the state of the session allows.

#include "driver/lsp/Connection.h"

using namespace llvm;
using lsp::ErrorCode;

namespace xfer::driver {

Connection::Connection() {
  // `poll` would not see what lay in a buffer.
  std::setvbuf(stdin, nullptr, _IONBF, 0);
}

bool Connection::run(function_ref<void(int)> WorkUntilReadable) {
  while (!HasExited && !Input.isEndOfInput() && !Input.hasError()) {
    WorkUntilReadable(fileno(stdin));
    // Vim passes on the stray bytes of a file, which the parser would refuse.
    if (std::string Text; succeeded(Input.readMessage(Text)))
      receive(json::isUTF8(Text) ? Text : json::fixUTF8(Text));
  }
  return Now == State::ShutDown;
}

void Connection::refuse(json::Value Id, ErrorCode Code, const Twine &Why) {
  Transport.reply(std::move(Id), make_error<lsp::LSPError>(Why.str(), Code));
}

void Connection::receive(StringRef Text) {
  Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return refuse(nullptr, ErrorCode::ParseError,
                  "the message is not JSON: " + toString(Parsed.takeError()));
  json::Object *Message = Parsed->getAsObject();
  if (!Message)
    return refuse(nullptr, ErrorCode::InvalidRequest,
                  "the message is not an object");

  const json::Value *Id = Message->get("id");
  if (Id && !is_contained(
                {json::Value::Number, json::Value::String, json::Value::Null},
                Id->kind()))
    return refuse(nullptr, ErrorCode::InvalidRequest,
                  "an id is a number or a string");
  // A response is never answered, and this server awaits none.
  if (Id && !Message->get("method") &&
      (Message->get("result") || Message->get("error")))
    return;
  std::optional<StringRef> Method = Message->getString("method");
  if (!Method || Message->getString("jsonrpc") != "2.0")
    return refuse(Id ? *Id : nullptr, ErrorCode::InvalidRequest,
                  Method ? "the message is not JSON-RPC 2.0"
                         : "the message has no method");

  json::Value Params = nullptr;
  if (json::Value *Given = Message->get("params"))
    Params = std::move(*Given);
  if (Id)
    onRequest(*Method, std::move(Params), *Id);
  else if (Method == "exit")
    HasExited = true;
  else if (Now == State::Running)
    Handlers.onNotify(*Method, std::move(Params));
}

void Connection::onRequest(StringRef Method, json::Value Params,
                           json::Value Id) {
  if (Now == State::ShutDown)
    return refuse(Id, ErrorCode::InvalidRequest, "the server is shut down");
  if (Now == State::Running && Method == "initialize")
    return refuse(Id, ErrorCode::InvalidRequest,
                  "the server is initialized already");
  if (Now == State::Uninitialized && Method != "initialize")
    return refuse(Id, ErrorCode::ServerNotInitialized,
                  "the server is not initialized");
  Now = Method == "shutdown" ? State::ShutDown : State::Running;
  Handlers.onCall(Method, std::move(Params), std::move(Id));
}

} // namespace xfer::driver
