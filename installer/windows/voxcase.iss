; Inno Setup 6. `python -m installer.build` passes Version and Application, the folder that PyInstaller made.

[Setup]
AppId=Voxcase
AppName=Voxcase
AppVersion={#Version}
DefaultDirName={autopf}\Voxcase
DisableProgramGroupPage=yes
; For this user alone, with no administrator, unless they choose otherwise.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
LicenseFile={#Application}\licences\Voxcase.txt
UninstallDisplayIcon={app}\voxcase-window.exe
OutputBaseFilename=voxcase-{#Version}-setup
SolidCompression=yes
WizardStyle=modern

[InstallDelete]
; No library of an earlier version may stay. Workspaces and models are elsewhere.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Application}\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\Voxcase"; Filename: "{app}\voxcase-window.exe"

[Run]
Filename: "{app}\voxcase-window.exe"; Description: "{cm:LaunchProgram,Voxcase}"; Flags: nowait postinstall skipifsilent
