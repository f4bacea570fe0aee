{
  description = "Compiles a CobaltCore ControlPlane spec into plain Kubernetes manifests for Flux";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs =
    { self, nixpkgs }:
    let
      inherit (nixpkgs) lib;
      manifest = (lib.importTOML ./Cargo.toml).package;
      systems = [ "x86_64-linux" "aarch64-linux" "aarch64-darwin" ];
      forEachSystem = make: lib.genAttrs systems (system: make nixpkgs.legacyPackages.${system});

      forgec = pkgs: pkgs.rustPlatform.buildRustPackage {
        pname = manifest.name;
        inherit (manifest) version;
        src = self;
        cargoLock.lockFile = ./Cargo.lock;
        nativeBuildInputs = [ pkgs.installShellFiles pkgs.makeWrapper ];
        nativeCheckInputs = [ pkgs.git ];
        # forgec reads the committed lock through git. The user's own git wins.
        postInstall = ''
          installShellCompletion --cmd forgec \
            --bash <($out/bin/forgec completions bash) \
            --fish <($out/bin/forgec completions fish) \
            --zsh <($out/bin/forgec completions zsh)
          wrapProgram $out/bin/forgec --suffix PATH : ${lib.makeBinPath [ pkgs.git ]}
        '';
        meta = {
          inherit (manifest) description;
          license = lib.licenses.asl20;
          mainProgram = "forgec";
        };
      };

      runner = pkgs: pkgs.rustPlatform.buildRustPackage {
        pname = "upgrade-runner";
        inherit (manifest) version;
        src = self;
        cargoLock.lockFile = ./Cargo.lock;
        buildFeatures = [ "runner" ];
        cargoBuildFlags = [ "--bin=upgrade-runner" ];
        cargoTestFlags = [ "--lib" ];
      };

      runnerImage = pkgs: pkgs.dockerTools.buildLayeredImage {
        name = "upgrade-runner";
        tag = manifest.version;
        config = {
          Entrypoint = [ "${runner pkgs}/bin/upgrade-runner" ];
          User = "42424:42424";
        };
      };
    in
    {
      packages = forEachSystem (
        pkgs:
        { default = forgec pkgs; } // lib.optionalAttrs pkgs.stdenv.isLinux { upgrade-runner-image = runnerImage pkgs; }
      );

      devShells = forEachSystem (pkgs: {
        default = pkgs.mkShell {
          packages = with pkgs; [ cargo cargo-insta clippy git mypy ruff rustc rustfmt shellcheck ];
        };
      });

      checks = forEachSystem (
        pkgs:
        let
          check = name: tools: script: pkgs.runCommand name { nativeBuildInputs = tools; } ''
            cd ${self}
            ${script}
            touch $out
          '';
        in
        {
          # Building the package runs `cargo test`.
          package = forgec pkgs;
          rendered = check "rendered" [ (forgec pkgs) ] "forgec render --check";
          rustfmt = check "rustfmt" [ pkgs.rustfmt ] "rustfmt --check --edition ${manifest.edition} src/*.rs tests/cli/main.rs";
          ruff = check "ruff" [ pkgs.ruff ] "ruff check --no-cache";
        }
      );
    };
}
