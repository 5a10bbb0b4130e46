// The base protocol on standard input and output: what a valid message is, and
// which ones the state of the session allows.

#ifndef XFER_DRIVER_LSP_CONNECTION_H
#define XFER_DRIVER_LSP_CONNECTION_H

#include "llvm/Support/LSP/Transport.h"

namespace xfer::driver {

/// LLVM's own loop gives up at a message that is not valid, and keeps no state.
class Connection {
public:
  Connection();

  /// They get only what the state allows.
  llvm::lsp::MessageHandler &handlers() { return Handlers; }

  void notify(llvm::StringRef Method, llvm::json::Value Params) {
    Transport.notify(Method, std::move(Params));
  }

  /// Serves until `exit` or the end of the input, and returns whether
  /// `shutdown` came first. \p WorkUntilReadable is called before each message.
  bool run(llvm::function_ref<void(int Descriptor)> WorkUntilReadable);

private:
  enum class State { Uninitialized, Running, ShutDown };

  void receive(llvm::StringRef Text);
  void onRequest(llvm::StringRef Method, llvm::json::Value Params,
                 llvm::json::Value Id);
  void refuse(llvm::json::Value Id, llvm::lsp::ErrorCode Code,
              const llvm::Twine &Why);

  llvm::lsp::JSONTransportInputOverFile Input{stdin};
  /// Used for output alone.
  llvm::lsp::JSONTransport Transport{stdin, llvm::outs()};
  llvm::lsp::MessageHandler Handlers{Transport};
  State Now = State::Uninitialized;
  bool HasExited = false;
};

} // namespace xfer::driver

#endif
