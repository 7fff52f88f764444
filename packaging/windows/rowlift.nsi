; Installs for the current user, so that nobody needs an administrator. package.sh runs this from the root folder.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

Name "Rowlift"
OutFile "dist\Rowlift-${VERSION}-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\Rowlift"
BrandingText "Rowlift ${VERSION}"

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Rowlift"
!define MUI_ICON "build\work\rowlift\assets\rowlift.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\rowlift.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Rowlift will be removed. Your saved accounts, recipes and past uploads stay."

!include "LogicLib.nsh"
!include "MUI2.nsh"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; A running program cannot be deleted, and its libraries must not change under an upload.
!macro RemoveProgram name
  ${DoWhile} ${FileExists} "$INSTDIR\${name}"
    Delete "$INSTDIR\${name}"
    ${If} ${FileExists} "$INSTDIR\${name}"
    ${AndIf} ${Cmd} `MessageBox MB_RETRYCANCEL "Rowlift is open. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      Abort
    ${EndIf}
  ${Loop}
!macroend

!macro RemoveFiles
  !insertmacro RemoveProgram "rowlift.exe"
  !insertmacro RemoveProgram "rowlift-cli.exe"
  RMDir /r "$INSTDIR\_internal"
!macroend

; Rowlift joins "Open with", and never becomes the program that a double click starts.
!macro OpenWith ending
  WriteRegStr HKCU "Software\Classes\Applications\rowlift.exe\SupportedTypes" "${ending}" ""
  WriteRegStr HKCU "Software\Classes\${ending}\OpenWithList\rowlift.exe" "" ""
!macroend

!macro NoLongerOpenWith ending
  DeleteRegKey HKCU "Software\Classes\${ending}\OpenWithList\rowlift.exe"
!macroend

!macro ForEachEnding action
  !insertmacro ${action} ".csv"
  !insertmacro ${action} ".tsv"
  !insertmacro ${action} ".xlsx"
  !insertmacro ${action} ".xlsm"
  !insertmacro ${action} ".xlsb"
  !insertmacro ${action} ".xls"
  !insertmacro ${action} ".ods"
!macroend

Section
  !insertmacro RemoveFiles
  SetOutPath "$INSTDIR"
  File /r "build\bundle\rowlift\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Rowlift.lnk" "$INSTDIR\rowlift.exe"

  WriteRegStr HKCU "Software\Classes\Applications\rowlift.exe\shell\open\command" "" '"$INSTDIR\rowlift.exe" "%1"'
  !insertmacro ForEachEnding OpenWith

  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "Rowlift"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "$INSTDIR\rowlift.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "Publisher" "The Rowlift developers"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
SectionEnd

Section "Uninstall"
  !insertmacro RemoveFiles
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Rowlift.lnk"
  !insertmacro ForEachEnding NoLongerOpenWith
  DeleteRegKey HKCU "Software\Classes\Applications\rowlift.exe"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
